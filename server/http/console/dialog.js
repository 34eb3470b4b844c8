// The one modal form. It is outside the page, so live updates never touch it.
import { h, render } from './dom.js';
import { button, notice } from './widgets.js';

const dialog = document.getElementById('dialog');

export const dialogIsOpen = () => dialog.open;

// `body(redraw)` describes the form. It closes once `submit()` succeeds, and else shows the error.
export function openDialog({ title, body, action, danger, wide, submit }) {
  let problem = '';
  let busy = false;
  const owner = {};
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    [busy, problem] = [true, ''];
    redraw();
    try {
      await submit();
      if (dialog.owner === owner) dialog.close();
    } catch (error) {
      problem = error.message;
    }
    busy = false;
    redraw();
  }
  function redraw() {
    if (dialog.owner !== owner) return;
    render(
      dialog,
      h(
        'form',
        { onsubmit, class: wide ? 'wide' : null },
        h('h2', { id: 'dialog-title' }, title),
        h('div.fields', {}, body(redraw)),
        problem && notice('bad', problem),
        h(
          'footer.actions',
          {},
          button('Close', () => dialog.close()),
          h(
            'button',
            {
              type: 'submit',
              key: 'submit',
              class: danger ? 'danger solid' : 'solid',
              'aria-disabled': busy,
            },
            action,
          ),
        ),
      ),
    );
  }
  dialog.owner = owner;
  render(dialog);
  redraw();
  dialog.showModal();
}

export const confirm = (title, text, action, submit) =>
  openDialog({ title, action, submit, danger: true, body: () => h('p', {}, text) });

// An input that edits `state[name]`.
export const field = (label, state, name, props) =>
  h(
    'label.field',
    { key: name },
    h('span', {}, label),
    h('input', {
      name,
      value: state[name],
      autocomplete: 'off',
      oninput: (event) => (state[name] = event.target.value),
      onchange: (event) => (state[name] = event.target.value),
      ...props,
    }),
  );

addEventListener('hashchange', () => dialog.close());
