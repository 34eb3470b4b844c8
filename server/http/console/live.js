// What pages ask of the application around them.
export const live = {
  // Why the last action on this page failed.
  problem: '',
  redraw() {},
  // Fetches the page's data now.
  refresh() {},
};

// For a button that changes something without a dialog.
export async function act(work) {
  live.problem = '';
  try {
    await work();
  } catch (error) {
    live.problem = error.message;
  }
  live.redraw();
  live.refresh();
}
