// Calls to the cluster. They go to the coordinator that served the page and, once that stops
// answering, to the other one.
//
// The session token goes in a header and never in a cookie, so no other site can make a call with
// it. It lasts as long as the tab.

const POLL_PATIENCE_MS = 6000;

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const link = {
  origin: location.origin,
  // What that coordinator last said of itself.
  coordinator: null,
  // The page's security policy lets it call only the coordinators known when it was served.
  permitted: null,
};

export const signedIn = () => sessionStorage.getItem('session') !== null;
export const signOut = () => sessionStorage.removeItem('session');

// A template tag that escapes each value as one segment of a path.
export const path = (parts, ...values) =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

async function send(method, target, { body, signal, token = sessionStorage.getItem('session') }) {
  const headers = {};
  if (token) headers.Authorization = `Bearer ${token}`;
  if (body) headers['Content-Type'] = 'application/json';
  const origin = link.origin;
  let response;
  let text;
  try {
    response = await fetch(origin + target, {
      method,
      headers,
      signal,
      body: JSON.stringify(body),
    });
    text = await response.text();
  } catch (error) {
    if (error.name === 'AbortError') throw error;
    const origins = link.permitted ?? [origin];
    if (origin === link.origin)
      link.origin = origins[(origins.indexOf(origin) + 1) % origins.length];
    throw new ApiError(
      0,
      response ? `The answer from ${origin} was cut short.` : `${origin} does not answer.`,
    );
  }
  if (response.ok) return text;
  if (response.status === 401) signOut();
  // A proxy's errors are not JSON.
  const ours = response.headers.get('Content-Type') === 'application/json';
  throw new ApiError(response.status, ours ? JSON.parse(text).error : `HTTP ${response.status}`);
}

export async function get(target) {
  return JSON.parse(await send('GET', target, { signal: AbortSignal.timeout(POLL_PATIENCE_MS) }));
}

// Sent once: when no answer comes, it may still have happened.
export async function change(method, target, body) {
  return JSON.parse(await send(method, target, { body }));
}

export async function query(body, signal) {
  const text = await send('POST', '/api/query', { body, signal });
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

export async function signIn(secret) {
  if (!/^[ -~]+$/.test(secret)) throw new ApiError(401, 'This is not the cluster’s secret.');
  const session = JSON.parse(await send('POST', '/api/session', { token: secret }));
  sessionStorage.setItem('session', session.token);
}

async function returnHome() {
  const answer = await fetch('/readyz', { signal: AbortSignal.timeout(POLL_PATIENCE_MS) }).catch(
    () => null,
  );
  if (answer?.ok) link.origin = location.origin;
}

// Returns whether it has met a coordinator that only a reload would let this page call.
export async function lookAround() {
  if (link.origin !== location.origin) returnHome();
  link.coordinator = await get('/api/coordinator');
  const others = link.coordinator.coordinators
    .filter((each) => each.console && each.address !== link.coordinator.address)
    .map((each) => each.console);
  link.permitted ??= [...new Set([location.origin, ...others])];
  return link.origin === location.origin && others.some((url) => !link.permitted.includes(url));
}
