/** The only module that talks to the server. URLs are relative, so that a path prefix works. */

import { effect, Signal } from "./signal.js";

const RETRY = 1000; // ms
const SLOW = 600; // ms after which a request is worth showing

/** A refusal. Left uncaught, it is shown as a notice. Status 0 means no connection. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {{message: string, field?: string, columns?: string[]}} error
   */
  constructor(status, error) {
    super(error.message);
    Object.assign(this, error, { status });
  }
}

export const online = new Signal(true);
/** How many requests have been waited for noticeably long. */
export const slow = new Signal(0);
/** The status of the latest refusal: 401 means that a class has signed this browser out. */
export const refusal = new Signal(0);
const pageShows = new Signal(!document.hidden);
document.addEventListener("visibilitychange", () => {
  pageShows.value = !document.hidden;
});

/**
 * @param {string} path Below `api/`.
 * @param {Record<string, unknown>} [query] Null and undefined values are left out.
 */
export function url(path, query = {}) {
  const pairs = Object.entries(query).filter(([, value]) => value != null);
  return `api/${path}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
}

/** @type {(path: string, query?: Record<string, unknown>) => Promise<any>} */
export const get = (path, query) => send("GET", url(path, query));
/** @type {(path: string, body?: object) => Promise<any>} */
export const post = (path, body = {}) => send("POST", url(path), body);
/** @type {(path: string, body: object) => Promise<any>} */
export const patch = (path, body) => send("PATCH", url(path), body);
/** @type {(path: string, body: object) => Promise<any>} */
export const put = (path, body) => send("PUT", url(path), body);
/** @type {(path: string) => Promise<any>} */
export const remove = (path) => send("DELETE", url(path));
/** @type {(path: string, query: object, file: Blob, progress?: (share: number) => void) => Promise<any>} */
export const upload = (path, query, file, progress) =>
  send("POST", url(path, query), file, progress);

/**
 * For questions that follow a slider or typing: one is in flight at a time, and of those that
 * arrive meanwhile only the last is asked. `work` is told whether a newer one is waiting.
 * @returns {(work: (outdated: () => boolean) => Promise<unknown>) => void}
 */
export function latest() {
  let next = null;
  let busy = false;
  const go = async () => {
    const work = next;
    [next, busy] = [null, true];
    try {
      await undefined; // leave the effect that asked, which must not depend on what `work` reads
      await work(() => next !== null);
    } finally {
      busy = false;
      if (next) go();
    }
  };
  return (work) => {
    next = work;
    if (!busy) go();
  };
}

/** @type {Signal<{address: () => string, handlers: Record<string, (data: any) => void>} | null>} */
const wanted = new Signal(null);

/**
 * Listen to Server-Sent Events. Browsers allow six connections to a host, so there is one stream
 * at most, and only while the page shows: a new one ends the last. It reconnects by itself.
 * @param {() => string} address Asked at each connection, so that it can say where to resume.
 * @param {Record<string, (data: any) => void>} handlers By event. `lost` is told of a failure.
 * @returns {() => void} Stops listening.
 */
export function stream(address, handlers) {
  const mine = { address, handlers };
  wanted.value = mine;
  return () => {
    if (wanted.peek() === mine) wanted.value = null;
  };
}

effect(() => {
  if (!wanted.value || !pageShows.value || !online.value) return;
  const { address, handlers } = wanted.value;
  let source, timer;
  const connect = () => {
    source = new EventSource(address());
    source.addEventListener("end", () => source.close());
    for (const [name, handle] of Object.entries(handlers)) {
      source.addEventListener(name, (event) => handle(JSON.parse(event.data)));
    }
    source.onerror = () => {
      source.close(); // its own retry gives up for good after a 503
      timer = setTimeout(connect, RETRY);
      handlers.lost?.(null);
    };
  };
  timer = setTimeout(connect);
  return () => {
    clearTimeout(timer);
    source?.close();
  };
});

effect(() => {
  if (online.value) return;
  const timer = setInterval(() => send("GET", "healthz").catch(() => {}), RETRY);
  return () => clearInterval(timer);
});

/**
 * XMLHttpRequest, because fetch cannot report an upload's progress.
 * @param {string} method
 * @param {string} address
 * @param {object | Blob} [body]
 * @param {(share: number) => void} [progress]
 */
function send(method, address, body, progress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, address);
    request.responseType = "json";
    if (progress) request.upload.onprogress = (event) => progress(event.loaded / event.total);
    let late = false;
    const timer = setTimeout(() => {
      late = true;
      slow.value++;
    }, SLOW);
    request.onloadend = () => {
      clearTimeout(timer);
      if (late) slow.value--;
      const { status, response } = request;
      online.value = status !== 0 && status !== 502; // 502 is a proxy with no server behind it
      if (status >= 200 && status < 300) return resolve(response);
      refusal.value = status;
      const message = online.peek() ? `The server answered ${status}.` : "The server is not there.";
      reject(new ApiError(online.peek() ? status : 0, response?.error ?? { message }));
    };
    const json = body && !(body instanceof Blob);
    request.setRequestHeader("Content-Type", `application/${json ? "json" : "octet-stream"}`);
    request.send(json ? JSON.stringify(body) : body);
  });
}
