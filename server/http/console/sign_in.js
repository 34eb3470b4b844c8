import { signIn } from './api.js';
import { field } from './dialog.js';
import { h } from './dom.js';
import { act, live } from './live.js';
import { notice } from './widgets.js';

const form = { secret: '' };

function onsubmit(event) {
  event.preventDefault();
  act(async () => {
    await signIn(form.secret.trim());
    form.secret = '';
  });
}

export const signInForm = () =>
  h(
    'form.sign-in',
    { onsubmit },
    h('h1', {}, 'Sign in'),
    field('The cluster’s secret', form, 'secret', {
      type: 'password',
      required: true,
      autofocus: true,
      autocomplete: 'current-password',
    }),
    h(
      'p.hint',
      {},
      'It is the value of ',
      h('code', {}, 'SIDEKEY_TOKEN'),
      ', or what is in the server’s token file: ',
      h('code', {}, '~/.config/sidekey/token'),
      ' by default.',
    ),
    live.problem && notice('bad', live.problem),
    h('button.solid', { type: 'submit' }, 'Sign in'),
  );
