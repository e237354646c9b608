// A worker that greets, and then answers each message in its turn.

export class Servant {
  #worker;
  /** @type {{ resolve: (answer: unknown) => void, reject: (error: Error) => void }[]} */
  #waiting = [];
  #ready;
  isStopped = false;

  /**
   * @param {string} address
   * @param {string} name
   */
  constructor(address, name) {
    this.#worker = new Worker(address, { type: "module", name });
    this.#ready = this.#next();
    this.#ready.catch(() => {}); // Whoever asks is told.
    this.#worker.onmessage = ({ data }) => this.#waiting.shift()?.resolve(data);
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.stop(event.message || "it could not be loaded");
    };
  }

  /** @returns {Promise<unknown>} */
  #next() {
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /**
   * @param {unknown} message
   * @param {number} seconds after so many the worker is stopped
   */
  async ask(message, seconds) {
    await this.#ready;
    if (this.isStopped) throw new Error("it has been stopped");
    const limit = setTimeout(() => this.stop(`it was stopped after ${seconds} seconds`), seconds * 1000);
    this.#worker.postMessage(message);
    return this.#next().finally(() => clearTimeout(limit));
  }

  /** @param {string} reason what all who wait are told */
  stop(reason) {
    this.isStopped = true;
    this.#worker.terminate();
    this.#waiting.splice(0).forEach(({ reject }) => reject(new Error(reason)));
  }
}

/** @param {unknown} error */
export const wordsOf = (error) => (error instanceof Error ? error.message : `${error}`);
