import { change, get, path } from './api.js';
import { confirm } from './dialog.js';
import { h } from './dom.js';
import { bytes, count, plural } from './format.js';
import { openIndexForm } from './index_form.js';
import { act } from './live.js';
import { badge, button, facts, grid, heading, jobLink, notice, section } from './widgets.js';

const BARS_MAX = 256;

const deleteIndex = (table, name) =>
  confirm(
    `Delete ${name}?`,
    'Its files are freed. Queries give the same answers without it, perhaps more slowly.',
    'Delete the index',
    async () => {
      await change('DELETE', path`/api/tables/${table.name}/indexes/${name}`);
      location.hash = path`#/tables/${table.name}`;
    },
  );

export function indexActions(table, index) {
  const action = (label, onclick, kind) =>
    button(label, onclick, { key: label, class: kind, 'aria-label': `${label} ${index.name}` });
  const build = () =>
    act(() => change('POST', path`/api/tables/${table.name}/indexes/${index.name}/build`));
  return [
    index.state === 'INACTIVE' && action('Build', build),
    index.origin === 'custom' && action('Edit', () => openIndexForm(table, 'table', index)),
    action('Delete', () => deleteIndex(table, index.name), 'danger'),
  ];
}

function sizesChart(sizes, noun) {
  const largest = Math.max(0, ...sizes);
  if (largest === 0) return h('p.empty', {}, 'It holds nothing yet.');
  const mean = sizes.reduce((total, size) => total + size) / sizes.length;
  // Where there are too many to draw, a bar is the largest of its neighbours, so that skew still shows.
  const step = Math.ceil(sizes.length / BARS_MAX);
  const groups = Map.groupBy(sizes.keys(), (i) => Math.floor(i / step));
  const shown = [...groups.values()].map((group) =>
    group.reduce((a, b) => (sizes[b] > sizes[a] ? b : a)),
  );
  const entries = (size) => plural(size, 'entry', 'entries');
  const summary =
    sizes.length === 1
      ? `One ${noun}, of ${entries(largest)}.`
      : `${plural(sizes.length, noun)}. The largest has ${entries(largest)}, ${(largest / mean).toFixed(2)} times the mean.`;
  const bar = (i) =>
    h(
      'div',
      { title: `${noun} ${i}: ${entries(sizes[i])}` },
      h('span.fill', { style: { height: `${(100 * sizes[i]) / largest}%` } }),
      shown.length <= 16 && h('span.label', {}, i),
    );
  return h(
    'figure.sizes',
    {},
    h(
      'div.plot',
      { role: 'img', 'aria-label': summary },
      h(
        'div.scale',
        {},
        [largest, Math.round(largest / 2), 0].map((size) => h('span', {}, count(size))),
      ),
      h('div.bars', {}, shown.map(bar)),
    ),
    h('figcaption.hint', {}, summary),
  );
}

function view([table, index]) {
  const sharded = index.kind === 'table';
  const columns = [
    ['Column', (column) => column.name, 'name'],
    ['Type', (column) => column.type],
    ['Order', (column) => column.order ?? (sharded ? null : 'covered')],
    sharded && ['ShardBy', (column) => column.name === index.shard_by && 'yes'],
  ];
  return [
    heading(index.name, {
      parent: [table.name, path`#/tables/${table.name}`],
      beside: badge(index.state),
      actions: indexActions(table, index),
    }),
    index.reason && notice('warn', index.reason),
    facts([
      ['Kind', index.kind],
      ['Origin', index.origin],
      ['Size', bytes(index.bytes)],
      ['Entries', count(index.entries)],
      ['Hits', count(index.hits)],
      ['ShardBy', sharded && (index.shard_by ?? 'all columns')],
      ['Covered', index.covered],
      ['Rows changed since', count(index.changed_rows)],
      ['Last job', index.job > 0 && jobLink(index.job)],
      ['Checksum', index.checksum && h('code', {}, index.checksum)],
    ]),
    section(
      sharded ? 'Shard sizes' : 'Partition sizes',
      sizesChart(index.partition_entries, sharded ? 'shard' : 'partition'),
    ),
    section('Columns', grid(columns.filter(Boolean), index.layout, { plain: true })),
  ];
}

export const indexPage = {
  title: (_table, index) => index,
  load: (table, index) =>
    Promise.all([path`/api/tables/${table}`, path`/api/tables/${table}/indexes/${index}`].map(get)),
  view,
};
