// The frame around the pages: routing, sign-in, and the poll that keeps a page live.
//
// A page has title(...names), load(...names) and view(data, ...names); the names are from its route.
import { link, lookAround, signedIn, signOut } from './api.js';
import { clusterPage } from './cluster.js';
import { dialogIsOpen } from './dialog.js';
import { h, render } from './dom.js';
import { indexPage } from './index_details.js';
import { jobPage, jobsPage } from './jobs.js';
import { live } from './live.js';
import { queryPage } from './query.js';
import { signInForm } from './sign_in.js';
import { tablePage, tablesPage } from './tables.js';
import { button, heading, notice } from './widgets.js';

const POLL_MS = 1000;
const SECTIONS = { cluster: 'Cluster', jobs: 'Jobs', tables: 'Tables', query: 'Query' };
// By section, and then by how many names follow it.
const PAGES = {
  cluster: [clusterPage],
  jobs: [jobsPage, jobPage],
  tables: [tablesPage, tablePage, indexPage],
  query: [queryPage],
};

let route;
let timer;
let round = 0;

function readRoute() {
  const [section, ...names] = location.hash
    .slice(2)
    .split('/')
    .filter((part) => part !== '');
  try {
    const page = PAGES[section][names.length];
    if (page) return { section, page, names: names.map(decodeURIComponent) };
  } catch {
    // An address that names no page shows the first.
  }
  return { section: 'cluster', page: clusterPage, names: [] };
}

function whereabouts() {
  const { coordinator, origin } = link;
  if (!coordinator) return null;
  const at = (url, text) => h('a', { href: `${url}/${location.hash}` }, text);
  if (origin !== location.origin) {
    return notice(
      'warn',
      `${location.host} stopped answering, so this page now uses `,
      at(origin, new URL(origin).host),
      `, the ${coordinator.role}.`,
    );
  }
  const master = coordinator.coordinators.find((each) => each.address === coordinator.master);
  if (coordinator.role === 'master' || !master) return null;
  return notice(
    'busy',
    'This is the standby. The master is ',
    master.console ? at(master.console, new URL(master.console).host) : master.address,
    '.',
  );
}

function content() {
  if (!signedIn()) return signInForm();
  const { page, names, data, failure } = route;
  // A refusal means that the thing has gone. Anything else may pass, and what was shown stays.
  const gone = failure?.status === 400 || failure?.status === 404;
  return [
    failure && !gone && notice('warn', `Reconnecting… ${failure.message}`),
    live.problem && notice('bad', live.problem),
    gone && [heading(page.title(...names)), notice('bad', failure.message)],
    !gone && data && h('div.page', { key: location.hash }, page.view(data, ...names)),
  ];
}

function leave() {
  signOut();
  location.reload();
}

function redraw() {
  document.title = `${signedIn() ? route.page.title(...route.names) : 'Sign in'} · sidekey`;
  const tab = ([name, label]) =>
    h('a', { href: `#/${name}`, 'aria-current': name === route.section ? 'page' : null }, label);
  render(
    document.getElementById('app'),
    h(
      'header.top',
      {},
      h(
        'div',
        {},
        h('a.brand', { href: '#/cluster' }, h('img', { src: '/icon.svg', alt: '' }), 'sidekey'),
        signedIn() && [
          h('nav', { 'aria-label': 'Sections' }, Object.entries(SECTIONS).map(tab)),
          button('Sign out', leave, { class: 'quiet' }),
        ],
      ),
    ),
    h('main', {}, whereabouts(), content()),
  );
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++round;
  const shown = route;
  const outcome = {};
  try {
    const outdated = await lookAround();
    const typing = dialogIsOpen() || document.querySelector('input, textarea');
    if (outdated && !typing) location.reload();
    if (signedIn()) outcome.data = await shown.page.load(...shown.names);
  } catch (error) {
    outcome.failure = error;
  }
  if (mine !== round) return;
  timer = setTimeout(() => document.hidden || refresh(), POLL_MS);
  const arrives = !shown.data && outcome.data;
  Object.assign(shown, { failure: null }, outcome);
  redraw();
  // The link that led here has gone, so the keyboard carries on from the heading.
  if (arrives && document.activeElement === document.body) document.querySelector('h1').focus();
}

function navigate() {
  route = readRoute();
  live.problem = '';
  scrollTo(0, 0);
  redraw();
  refresh();
}

Object.assign(live, { redraw, refresh });
addEventListener('hashchange', navigate);
document.addEventListener('visibilitychange', refresh);
document.getElementById('dialog').addEventListener('close', refresh);
navigate();
