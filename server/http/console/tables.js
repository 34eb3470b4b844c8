import { change, get, path } from './api.js';
import { h } from './dom.js';
import { bytes, count, moment } from './format.js';
import { indexActions } from './index_details.js';
import { columnsOf, openIndexForm } from './index_form.js';
import { isLive, progress } from './jobs.js';
import { act } from './live.js';
import { queryTable } from './query.js';
import {
  badge,
  button,
  facts,
  grid,
  heading,
  jobLink,
  notice,
  section,
  tableLink,
} from './widgets.js';

const COLUMNS_SHOWN_MAX = 300;
const key = (each) => each.name;
const indexLink = (table, name) => h('a', { href: path`#/tables/${table.name}/${name}` }, name);

const listView = (tables) => [
  heading('Tables'),
  grid(
    [
      ['Table', (table) => tableLink(table.name), 'name'],
      ['Row key', (table) => table.key?.replaceAll(',', ', ')],
      ['Columns', (table) => count(table.columns), 'number'],
      ['Rows', (table) => count(table.rows), 'number'],
      ['Size', (table) => bytes(table.bytes), 'number'],
      ['Indexes', (table) => count(table.indexes), 'number'],
    ],
    tables,
    { key, empty: ['There is no table yet. Add one with ', h('code', {}, 'sidekey load'), '.'] },
  ),
];

function indexesView(table, indexes) {
  const addBase = () =>
    act(() => change('POST', path`/api/tables/${table.name}/indexes`, { kind: 'base' }));
  const columns = (index) =>
    h('span.clamp', {}, index.layout.map((column) => column.name).join(', '));
  return section(
    'Indexes',
    grid(
      [
        ['Index', (index) => indexLink(table, index.name), 'name'],
        ['Kind', (index) => [index.kind, index.origin && h('span.hint', {}, ` ${index.origin}`)]],
        ['State', (index) => badge(index.state)],
        ['Columns', columns],
        ['Size', (index) => bytes(index.bytes), 'number'],
        ['Hits', (index) => count(index.hits), 'number'],
        ['', (index) => h('div.actions', {}, indexActions(table, index)), 'controls'],
      ],
      indexes,
      { key, empty: 'This table has no index, so every query scans it.' },
    ),
    [
      button('Add table index', () => openIndexForm(table, 'table'), { class: 'solid' }),
      button('Add global index', () => openIndexForm(table, 'global')),
      !indexes.some((index) => index.origin === 'base') && button('Add base index', addBase),
    ],
  );
}

function adviceView(table, advice) {
  const accept = (item) =>
    button(
      'Accept',
      () => act(() => change('POST', path`/api/tables/${table.name}/recommendations/${item.name}`)),
      { 'aria-label': `Accept ${item.name}` },
    );
  const columns = [
    ['Index', key, 'name'],
    ['Why', (item) => [item.reason, h('code.command', {}, item.command)]],
    ['', accept, 'controls'],
  ];
  const { build = [], drop = [] } = Object.groupBy(advice, (item) => item.action);
  // An index that was just built is unused too, so this is said quietly.
  const unused = drop.map((item, i) => [i > 0 && ', ', indexLink(table, item.name)]);
  return section('Recommendations', [
    grid(columns, build, { key, empty: 'None. They come from the queries that have read most.' }),
    drop.length > 0 && h('p.hint', {}, 'No query on record has used ', unused, '.'),
  ]);
}

function columnsView(table) {
  const profile = () => act(() => change('POST', path`/api/tables/${table.name}/profile`));
  const percent = (share) => (share == null ? '' : `${Number((share * 100).toFixed(1))}%`);
  const measured = [
    ['Cardinality', (column) => count(column.cardinality), 'number'],
    ['Missing', (column) => percent(column.missing_share), 'number'],
    ['Least', (column) => column.min],
    ['Greatest', (column) => column.max],
  ];
  return section(
    'Columns',
    [
      grid(
        [
          ['Column', key, 'name'],
          ['Type', (column) => column.type],
          ...(table.profiled ? measured : []),
        ],
        columnsOf(table).slice(0, COLUMNS_SHOWN_MAX),
        { key, plain: true, empty: 'None yet.' },
      ),
      table.schema.length > COLUMNS_SHOWN_MAX &&
        h('p.hint', {}, `The first ${COLUMNS_SHOWN_MAX} are shown.`),
    ],
    [
      table.profiled && h('span.hint', {}, `Profiled ${moment(table.profiled)}`),
      button('Profile', profile),
    ],
  );
}

// Those that run, and the last one if it failed: a build that fails may leave no index to say so.
function jobNotices(jobs) {
  const last = jobs.findLast((job) => job.kind !== 'compact');
  return [
    jobs
      .filter(isLive)
      .map((job) =>
        h(
          'p.notice.busy.job',
          { key: job.id },
          jobLink(job.id),
          job.kind,
          job.state === 'paused' && badge(job.state),
          progress(job),
        ),
      ),
    last?.state === 'failed' && notice('bad', jobLink(last.id), ` failed: ${last.message}`),
  ];
}

const tableView = ([table, indexes, advice, jobs]) => [
  heading(table.name, {
    parent: ['Tables', '#/tables'],
    actions: button('Query', () => queryTable(table.name)),
  }),
  facts([
    ['Rows', count(table.rows)],
    ['Size', bytes(table.bytes)],
    ['Columns', count(table.columns)],
    ['Row key', table.key?.replaceAll(',', ', ')],
    ['Attached', table.attached],
  ]),
  indexesView(table, indexes),
  jobNotices(jobs.filter((job) => job.table === table.name)),
  adviceView(table, advice),
  columnsView(table),
];

function loadTable(name) {
  const table = path`/api/tables/${name}`;
  return Promise.all([table, `${table}/indexes`, `${table}/recommendations`, '/api/jobs'].map(get));
}

export const tablesPage = { title: () => 'Tables', load: () => get('/api/tables'), view: listView };
export const tablePage = { title: (name) => name, load: loadTable, view: tableView };
