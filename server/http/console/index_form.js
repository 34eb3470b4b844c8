// The form that adds or edits a table index. A global index takes the same choices, with the sorted
// columns as its key and the others covered.
import { change, get, path } from './api.js';
import { field, openDialog } from './dialog.js';
import { h } from './dom.js';
import { count, plural } from './format.js';
import { isLive } from './jobs.js';
import { button, grid, notice } from './widgets.js';

const CHOICES_MAX = 200;
const PROFILE_POLL_MS = 300;

// Each with what the last profile found, if there was one.
export function columnsOf(table) {
  const measured = new Map(table.profile.map((each) => [each.column, each]));
  return table.schema.map((column) => ({ ...measured.get(column.name), ...column }));
}

function startFrom(index) {
  const columns = index?.layout ?? [];
  const ranked = columns.filter((column) => column.order).toSorted((a, b) => a.order - b.order);
  const sorted = new Set(ranked.map((column) => column.name));
  return {
    name: index?.name ?? '',
    shards: String(index?.partitions || ''),
    // The form has one order, so the sorted columns share out their places by their rank.
    chosen: columns.map((column) => (column.order ? ranked.shift() : column).name),
    sorted,
    shardBy: index?.shard_by ?? null,
    filter: '',
    profiling: false,
    problem: '',
  };
}

const sortOrder = (form) => form.chosen.filter((name) => form.sorted.has(name));

function choose(form, name) {
  if (form.chosen.includes(name)) {
    form.chosen = form.chosen.filter((other) => other !== name);
    form.sorted.delete(name);
    if (form.shardBy === name) form.shardBy = null;
  } else if (form.chosen.push(name) === 1) {
    form.sorted.add(name);
  }
}

function move(form, name, step) {
  const from = form.chosen.indexOf(name);
  if (from + step >= 0)
    form.chosen = form.chosen.toSpliced(from, 1).toSpliced(from + step, 0, name);
}

function columnsGrid(form, rows, sharded, redraw) {
  const edit = (work) => () => {
    work();
    redraw();
  };
  const ifChosen =
    (cell) =>
    ({ name }) =>
      form.chosen.includes(name) && cell(name);
  const toggle = (text, label, on, work) =>
    button(text, edit(work), { class: 'toggle', 'aria-label': label, 'aria-pressed': on });
  const arrow = (name, step) =>
    button(
      step < 0 ? '↑' : '↓',
      edit(() => move(form, name, step)),
      {
        class: 'arrow',
        'aria-label': `Move ${name} ${step < 0 ? 'up' : 'down'}`,
        'aria-disabled': form.chosen.at(step < 0 ? 0 : -1) === name,
      },
    );
  const choice = ({ name, type }) =>
    h(
      'label.choice',
      {},
      h('input', {
        type: 'checkbox',
        'aria-label': `Include ${name}`,
        checked: form.chosen.includes(name),
        onchange: edit(() => choose(form, name)),
      }),
      h('span', {}, name),
      h('span.hint.type', {}, type),
    );
  const sort = (name) =>
    toggle(
      sortOrder(form).indexOf(name) + 1 || 'off',
      `Sort by ${name}`,
      form.sorted.has(name),
      () => form.sorted.delete(name) || form.sorted.add(name),
    );
  const shard = (name) =>
    toggle(
      form.shardBy === name ? 'on' : 'off',
      `Shard by ${name}`,
      form.shardBy === name,
      () => (form.shardBy = form.shardBy === name ? null : name),
    );
  return grid(
    [
      ['Column', choice],
      ['Cardinality', (column) => count(column.cardinality) || '–', 'number'],
      [sharded ? 'SortBy' : 'Key', ifChosen(sort)],
      ['Order', ifChosen((name) => h('span.arrows', {}, arrow(name, -1), arrow(name, 1)))],
      sharded && ['ShardBy', ifChosen(shard)],
    ].filter(Boolean),
    rows,
    { key: (column) => column.name, plain: true, empty: 'No column has that name.' },
  );
}

function summary(form, sharded) {
  const order = sortOrder(form).join(', ');
  return [
    plural(form.chosen.length, 'column'),
    order && `${sharded ? 'sorted' : 'keyed'} by ${order}`,
    sharded && `sharded by ${form.shardBy ?? 'all columns'}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

async function profiled(table) {
  let job = await change('POST', path`/api/tables/${table.name}/profile`);
  while (isLive(job)) {
    await new Promise((resolve) => setTimeout(resolve, PROFILE_POLL_MS));
    job = await get(path`/api/jobs/${job.id}/timeline`);
  }
  if (job.state !== 'done') throw new Error(`The profile did not finish: ${job.message}`);
  return get(path`/api/tables/${table.name}`);
}

function definition(form, kind) {
  if (form.chosen.length === 0) throw new Error('Choose at least one column.');
  const { name, chosen } = form;
  if (kind === 'table') {
    return {
      kind,
      name,
      columns: chosen,
      sort_by: sortOrder(form),
      shard_by: form.shardBy,
      shards: Number(form.shards),
    };
  }
  if (form.sorted.size === 0) throw new Error('Put at least one column in the key.');
  return {
    kind,
    name,
    columns: sortOrder(form),
    covered: chosen.filter((column) => !form.sorted.has(column)),
  };
}

// `kind` is 'table' or 'global'. With `index`, it edits that one.
export function openIndexForm(firstTable, kind, index) {
  let table = firstTable;
  const form = startFrom(index);
  const sharded = kind === 'table';

  function body(redraw) {
    const columns = columnsOf(table);
    const byName = new Map(columns.map((column) => [column.name, column]));
    const wanted = form.filter.toLowerCase();
    const others = columns.filter(
      ({ name }) => !form.chosen.includes(name) && name.toLowerCase().includes(wanted),
    );
    const rows = [
      ...form.chosen.map((name) => byName.get(name) ?? { name }),
      ...others.slice(0, CHOICES_MAX),
    ];
    const skew = byName.get(form.shardBy)?.skew;
    async function profile() {
      Object.assign(form, { profiling: true, problem: '' });
      redraw();
      await profiled(table).then(
        (newer) => (table = newer),
        (error) => (form.problem = error.message),
      );
      form.profiling = false;
      redraw();
    }
    function filter(event) {
      form.filter = event.target.value;
      redraw();
    }
    return [
      h(
        'div.row',
        {},
        field('Name', form, 'name', {
          required: true,
          readonly: Boolean(index),
          spellcheck: 'false',
        }),
        sharded &&
          field('Shards', form, 'shards', { type: 'number', min: 1, placeholder: 'automatic' }),
        field('Find a column', form, 'filter', {
          type: 'search',
          oninput: filter,
          onkeydown: (event) => event.key !== 'Enter',
        }),
      ),
      h(
        'p.hint',
        {},
        sharded
          ? 'Sort first by the column that queries filter on most. Shard by one with many values, or by none to spread rows evenly.'
          : 'Lookups go by the key, in its order. The other chosen columns are covered, so a query for them reads no row.',
      ),
      columnsGrid(form, rows, sharded, redraw),
      h('p', { role: 'status' }, summary(form, sharded)),
      others.length > CHOICES_MAX &&
        h('p.hint', {}, `${count(others.length - CHOICES_MAX)} more columns; find them by name.`),
      !table.profiled &&
        h(
          'p.actions',
          {},
          button(form.profiling ? 'Measuring…' : 'Measure cardinality', profile, {
            'aria-disabled': form.profiling,
          }),
          h('span.hint', {}, 'It scans the table once.'),
        ),
      form.problem && notice('bad', form.problem),
      skew && notice('warn', `Warning: ${skew}.`),
      index && h('p.hint', {}, 'The present index serves queries until the new one is ready.'),
    ];
  }

  openDialog({
    title: index ? `Edit ${index.name}` : `Add a ${kind} index`,
    action: index ? 'Save and rebuild' : 'Build',
    wide: true,
    body,
    submit: () =>
      index
        ? change(
            'PUT',
            path`/api/tables/${table.name}/indexes/${index.name}`,
            definition(form, kind),
          )
        : change('POST', path`/api/tables/${table.name}/indexes`, definition(form, kind)),
  });
}
