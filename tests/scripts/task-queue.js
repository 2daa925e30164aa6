// Crawls a simulated site with a pool of async workers, retries, a cache and events.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;

class Emitter {
  #listeners = new Map();

  on(name, listener) {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
    return this;
  }

  emit(name, ...details) {
    this.#listeners.get(name)?.forEach((listener) => listener(...details));
  }
}

class HttpError extends Error {
  name = "HttpError";

  constructor(status, url) {
    super(`${status} for ${url}`);
    this.status = status;
  }
}

async function request(url) {
  await null;
  if (random(10) === 0) throw new HttpError(503, url);
  const body = JSON.stringify({ url, links: Array.from({ length: 4 }, () => `/page/${random(40_000)}`) });
  return { ok: true, json: async () => JSON.parse(body) };
}

class Crawler extends Emitter {
  seen = new Set();

  async load(url, attempts = 3) {
    try {
      return await request(url).then((response) => response.json());
    } catch (error) {
      if (!(error instanceof HttpError) || attempts === 1) throw error;
      this.emit("retry", error);
      return this.load(url, attempts - 1);
    }
  }

  async *crawl(start, { width = 16 } = {}) {
    const queue = [start];
    while (queue.length > 0) {
      for (const result of await Promise.allSettled(queue.splice(0, width).map((url) => this.load(url)))) {
        if (result.status === "rejected") {
          this.emit("failure", result.reason);
          continue;
        }
        const fresh = result.value.links.filter((link) => !this.seen.has(link));
        fresh.forEach((link) => this.seen.add(link));
        queue.push(...fresh);
        yield result.value;
      }
    }
  }
}

(async () => {
  const totals = { pages: 0, retry: 0, failure: 0 };
  const crawler = new Crawler();
  for (const name of ["retry", "failure"]) crawler.on(name, () => totals[name]++);
  for await (const { links } of crawler.crawl("/")) totals.pages += Math.sign(links.length);
  console.log(JSON.stringify(totals));
})();
