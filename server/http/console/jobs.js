import { change, get, path } from './api.js';
import { confirm, field, openDialog } from './dialog.js';
import { h } from './dom.js';
import { count, duration, instant, moment } from './format.js';
import { act } from './live.js';
import { timeline } from './timeline.js';
import {
  badge,
  button,
  facts,
  grid,
  heading,
  jobLink,
  meter,
  notice,
  section,
  tableLink,
} from './widgets.js';

export const isLive = (job) => job.state === 'running' || job.state === 'paused';

const control = (job, action, body) => change('POST', path`/api/jobs/${job.id}/${action}`, body);

function throttle(job) {
  const form = { rate: String(job.max_rows_per_second ?? '') };
  openDialog({
    title: `Throttle job ${job.id}`,
    body: () =>
      field('Rows a second, or empty for no limit', form, 'rate', { type: 'number', min: 1 }),
    action: 'Apply',
    submit: () => control(job, 'throttle', { max_rows_per_second: Number(form.rate) }),
  });
}

const cancel = (job) =>
  confirm(
    `Cancel job ${job.id}?`,
    'Its work so far is thrown away. Pausing would keep it.',
    'Cancel the job',
    () => control(job, 'cancel'),
  );

function controls(job, all) {
  if (!isLive(job)) return null;
  const paused = job.state === 'paused';
  return [
    button(paused ? 'Resume' : 'Pause', () => act(() => control(job, paused ? 'resume' : 'pause'))),
    all && button('Throttle', () => throttle(job)),
    button('Cancel', () => cancel(job), { class: 'danger' }),
  ];
}

export function progress(job) {
  const left = job.eta > 0 ? `, ${duration(job.eta * 1000)} left` : '';
  return h(
    'span.progress',
    {},
    meter(job.percent / 100, `Job ${job.id}`),
    `${job.percent}% · ${job.phase ?? 'starting'}${left}`,
  );
}

const took = (job) => job.ended && duration(instant(job.ended) - instant(job.started));

function listView(jobs) {
  const newest = jobs.toSorted((a, b) => b.id - a.id);
  const key = (job) => job.id;
  const common = [
    ['Job', (job) => jobLink(job.id), 'name'],
    ['Kind', (job) => job.kind],
    ['Table', (job) => job.table && tableLink(job.table)],
    ['State', (job) => badge(job.state)],
  ];
  return [
    heading('Jobs'),
    section(
      'Under way',
      grid(
        [
          ...common,
          ['Progress', progress],
          ['', (job) => h('div.actions', {}, controls(job)), 'controls'],
        ],
        newest.filter(isLive),
        { key, empty: 'Nothing is running.' },
      ),
    ),
    section(
      'Ended',
      grid(
        [
          ...common,
          ['Rows', (job) => count(job.rows || null), 'number'],
          ['Started', (job) => moment(job.started), 'number'],
          ['Took', took, 'number'],
        ],
        newest.filter((job) => !isLive(job)),
        { key, empty: 'No job has ended yet.' },
      ),
    ),
  ];
}

function jobView(job) {
  return [
    heading(`Job ${job.id}`, {
      parent: ['Jobs', '#/jobs'],
      beside: badge(job.state),
      actions: controls(job, true),
    }),
    job.message && notice(job.state === 'failed' ? 'bad' : 'warn', job.message),
    isLive(job) && h('div.job-progress', {}, progress(job)),
    facts([
      ['Kind', job.kind],
      ['Table', job.table && tableLink(job.table)],
      ['Tasks done', `${count(job.tasks_done)} of ${count(job.tasks_total)}`],
      ['Rows', count(job.rows)],
      ['Tasks redone', count(job.tasks_redone)],
      ['Attempts lost', count(job.attempts_lost)],
      [
        'Throttle',
        isLive(job) && job.max_rows_per_second && `${count(job.max_rows_per_second)} rows/s`,
      ],
      ['Started', moment(job.started)],
      ['Took', took(job)],
    ]),
    section('Tasks by worker', timeline(job)),
    job.events.length > 0 &&
      section(
        'Events',
        grid(
          [
            ['Time', (event) => moment(event.time), 'name'],
            ['Event', (event) => event.event.replaceAll('_', ' ')],
            ['Term', (event) => event.term],
            ['Process', (event) => event.process],
            ['Detail', (event) => event.detail],
          ],
          job.events,
          {},
        ),
      ),
  ];
}

export const jobsPage = { title: () => 'Jobs', load: () => get('/api/jobs'), view: listView };
export const jobPage = {
  title: (id) => `Job ${id}`,
  load: (id) => get(path`/api/jobs/${id}/timeline`),
  view: jobView,
};
