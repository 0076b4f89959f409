// Calls a function, or a handler, and logs what comes of it. The text is pasted into a test, so that the project's own
// runner resolves and compiles the imports. A runner has its own Error and Array, so instanceof is of no use here.

/** @param {typeof import('node:fs')} fs */
// eslint-disable-next-line no-unused-vars
function dtplanProbe(fs) {
  const MOST_PARTS = 2000;
  // What the engine says when it raises an error that no code meant to raise.
  const ACCIDENT =
    /^(Cannot (read|set|convert|destructure|mix|access|use)|Invalid (array|string|count|typed|time|code)|Maximum call|Reduce of|Division by|Array buffer|URI malformed|The number .* cannot)|is not (a function|iterable|defined|a constructor)|argument must be between/;

  /** @param {object} entry */
  const log = (entry) => fs.appendFileSync(String(process.env.DTPLAN_RESULTS), JSON.stringify(entry) + '\n');

  /** Returns code that toEqual finds equal to the value, or throws. @param {any} value @param {{left: number}} budget @returns {string} */
  function spell(value, budget) {
    if ((budget.left -= 1 + (typeof value === 'string' ? value.length / 100 : 0)) < 0) throw 'the result is too large to record';
    /** @param {Iterable<unknown>} items */
    const list = (items) => `[${Array.from(items, (item) => spell(item, budget)).join(', ')}]`;
    const tag = Object.prototype.toString.call(value).slice(8, -1);
    if (tag === 'String' && value.length > 40 && value === value[0].repeat(value.length)) return `${JSON.stringify(value[0])}.repeat(${value.length})`;
    if (tag === 'String') return JSON.stringify(value);
    if (tag === 'BigInt') return `${value}n`;
    if (tag === 'Number' && Object.is(value, -0)) return '-0';
    if (['Number', 'Boolean', 'Null', 'Undefined', 'RegExp'].includes(tag)) return String(value);
    if (tag === 'Array') return list(value);
    if (tag === 'Date') return `new Date(${Number.isNaN(value.getTime()) ? NaN : JSON.stringify(value)})`;
    if (tag === 'Uint8Array' && value.constructor.name === 'Buffer') return `Buffer.from(${list(value)})`;
    if (tag === 'Set' || tag === 'Map' || /^(Int|Uint|Float)\d+Array$/.test(tag)) return `new ${tag}(${list(value)})`;
    const keys = Object.keys(value);
    // An instance with only private fields would equal any other.
    if (tag !== 'Object' || (keys.length === 0 && (value.constructor?.name ?? 'Object') !== 'Object')) throw 'the result cannot be written down';
    /** @param {string} key */
    const name = (key) => (key === '__proto__' ? '["__proto__"]' : /^[A-Za-z_$][\w$]*$/.test(key) ? key : JSON.stringify(key));
    return keys.length === 0 ? '{}' : `{ ${keys.map((key) => `${name(key)}: ${spell(value[key], budget)}`).join(', ')} }`;
  }

  /** @param {any} error */
  function failure(error) {
    const Message = String(error?.message ?? error).slice(0, 300);
    const accident = /^(Type|Range|Reference|URI)Error$/.test(error?.name) && ACCIDENT.test(Message);
    return { Outcome: accident ? 'panicked' : 'rejected', Error: error?.name ?? '', Message };
  }

  /** @param {() => unknown} call */
  async function attempt(call) {
    let value;
    try {
      value = await call();
    } catch (error) {
      return failure(error);
    }
    try {
      return { Outcome: 'returned', Results: [{ Code: spell(value, { left: MOST_PARTS }) }] };
    } catch (reason) {
      return { Outcome: 'unrecorded', Message: String(reason) };
    }
  }

  return {
    /** @param {(() => unknown)[]} calls */
    async run(calls) {
      for (let Case = Number(process.env.DTPLAN_FROM); Case < calls.length; Case++) {
        log({ Case });
        let outcome = await attempt(calls[Case]);
        if (outcome.Outcome === 'returned') {
          // A result that holds the time needs the clock to move on.
          await new Promise((resolve) => setTimeout(resolve, 2));
          if (JSON.stringify(await attempt(calls[Case])) !== JSON.stringify(outcome)) {
            outcome = { Outcome: 'unrecorded', Message: 'the result differs from call to call' };
          }
        }
        log({ Case, ...outcome });
      }
    },

    /** @param {() => Promise<Response>} send */
    async serve(send) {
      log({ Case: 0 });
      try {
        const got = await send();
        const headers = { Type: got.headers.get('content-type'), Location: got.headers.get('location') };
        log({ Case: 0, Outcome: 'returned', Response: { Status: got.status, ...headers, Body: await got.text() } });
      } catch (error) {
        log({ Case: 0, ...failure(error), Outcome: 'panicked' });
      }
    },
  };
}
