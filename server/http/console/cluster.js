import { get, link } from './api.js';
import { h } from './dom.js';
import { count, moment } from './format.js';
import { badge, facts, grid, heading, meter, notice, section } from './widgets.js';

function consoleLink({ address }) {
  const url = link.coordinator.coordinators.find((each) => each.address === address)?.console;
  return url && h('a', { href: url }, url);
}

const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);

function view({ processes, terms }) {
  const failovers = terms.slice(1).map((each, i) => ({ ...each, previous: terms[i].master }));
  const workers = processes.filter((each) => each.role === 'worker');
  const coordinators = processes.filter((each) => each.role !== 'worker');
  const key = (each) => each.address;
  const load = (worker) =>
    h(
      'span.progress',
      {},
      meter(worker.running / (worker.slots || 1), 'Busy slots'),
      `${worker.running} of ${worker.slots}`,
    );
  return [
    heading('Cluster'),
    workers.length === 0 &&
      notice(
        'warn',
        'No worker is connected, so jobs and queries wait. Start one with ',
        h('code', {}, 'sidekey worker'),
        '.',
      ),
    facts([
      ['Term', count(processes[0].term)],
      ['Standby', coordinators.length > 1 ? 'Following' : 'None'],
      ['Workers', count(workers.length)],
      ['Busy slots', `${sum(workers, 'running')} of ${sum(workers, 'slots')}`],
    ]),
    section(
      'Coordinators',
      grid(
        [
          ['Address', key, 'name'],
          ['Role', (each) => badge(each.role)],
          ['Console', consoleLink],
        ],
        coordinators,
        { key },
      ),
    ),
    section(
      'Workers',
      grid(
        [
          ['Worker', key, 'name'],
          ['Busy slots', load],
        ],
        workers,
        { key, empty: 'None.' },
      ),
    ),
    section(
      'Failovers',
      grid(
        [
          ['Time', (each) => moment(each.time), 'name'],
          ['Term', (each) => each.term],
          ['From', (each) => each.previous],
          ['To', (each) => (each.master === each.previous ? 'the same coordinator' : each.master)],
        ],
        failovers.toReversed(),
        { key: (each) => each.time, empty: 'None so far.' },
      ),
    ),
  ];
}

export const clusterPage = { title: () => 'Cluster', load: () => get('/api/cluster'), view };
