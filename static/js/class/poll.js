/** Asking again and again. A class has no stream, because a tab's one stream is its run's. */

import * as api from "../api.js";
import { Signal } from "../signal.js";

/**
 * @param {string} path
 * @param {number} seconds Between an answer and the next request, while the page shows.
 * @returns {Signal<any> & {refresh: () => Promise<void>, stop: () => void}} The latest answer.
 */
export function poll(path, seconds) {
  const answer = new Signal(null);
  let [timer, asked, stopped] = [0, 0, false];
  const refresh = async () => {
    clearTimeout(timer);
    if (stopped || document.hidden) return;
    const mine = ++asked;
    try {
      const fresh = await api.get(path);
      const news = JSON.stringify(fresh) !== JSON.stringify(answer.peek());
      if (mine === asked && news) answer.value = fresh;
    } catch (error) {
      if (!(error instanceof api.ApiError)) throw error;
      if ([401, 403].includes(error.status)) stop();
    }
    if (mine === asked) timer = setTimeout(refresh, 1000 * seconds);
  };
  const stop = () => {
    stopped = true;
    document.removeEventListener("visibilitychange", refresh);
  };
  document.addEventListener("visibilitychange", refresh);
  refresh();
  return Object.assign(answer, { refresh, stop });
}
