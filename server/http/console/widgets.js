import { path } from './api.js';
import { h } from './dom.js';

export const tableLink = (name) => h('a', { href: path`#/tables/${name}` }, name);
export const jobLink = (id) => h('a', { href: path`#/jobs/${id}` }, `Job ${id}`);

export const button = (label, onclick, props) =>
  h('button', { type: 'button', onclick, ...props }, label);

const TONES = {
  master: 'good',
  active: 'good',
  done: 'good',
  used: 'good',
  running: 'busy',
  building: 'busy',
  paused: 'warn',
  unusable: 'warn',
  dropping: 'warn',
  failed: 'bad',
};

export const badge = (text) =>
  h('span.badge', { class: TONES[text.toLowerCase()] }, text.toLowerCase());

export const notice = (tone, ...content) =>
  h('p.notice', { class: tone, role: tone === 'bad' ? 'alert' : 'status' }, content);

export function heading(title, { parent, beside, actions } = {}) {
  return h(
    'header.heading',
    {},
    h(
      'div',
      {},
      parent && h('a.parent', { href: parent[1] }, parent[0]),
      h('div.title', {}, h('h1', { tabindex: -1 }, title), beside),
    ),
    actions && h('div.actions', {}, actions),
  );
}

export const section = (title, content, actions) =>
  h(
    'section',
    { key: title },
    h('header', {}, h('h2', {}, title), actions && h('div.actions', {}, actions)),
    content,
  );

// `pairs` are [label, value]; one with no value is left out.
export const facts = (pairs) =>
  h(
    'dl.facts',
    {},
    pairs
      .filter(([, value]) => value != null && value !== '' && value !== false)
      .map(([label, value]) => h('div', { key: label }, h('dt', {}, label), h('dd', {}, value))),
  );

// `columns` are [label, cell of a row, class]. On a narrow screen each row becomes a card.
export function grid(columns, rows, { key, empty, plain }) {
  if (rows.length === 0) return h('p.empty', {}, empty);
  const cell =
    (row) =>
    ([label, value, kind]) =>
      h('td', { class: kind, 'data-label': label }, value(row));
  return h(
    'div.scroll',
    { tabindex: plain ? 0 : null },
    h(
      'table',
      { class: plain ? null : 'cards' },
      h(
        'thead',
        {},
        h(
          'tr',
          {},
          columns.map(([label, , kind]) => h('th', { class: kind, scope: 'col' }, label)),
        ),
      ),
      h(
        'tbody',
        {},
        rows.map((row, i) => h('tr', { key: key?.(row) ?? i }, columns.map(cell(row)))),
      ),
    ),
  );
}

export const meter = (share, label) =>
  h(
    'span.meter',
    { role: 'progressbar', 'aria-label': label, 'aria-valuenow': Math.round(share * 100) },
    h('span', { style: { width: `${Math.min(share, 1) * 100}%` } }),
  );
