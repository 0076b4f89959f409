// Keeps a framework loaded and answers dtplan's requests, which saves starting it and compiling the tests each time.
'use strict';

const { writeSync } = require('node:fs');
const readline = require('node:readline');
const events = require('./events.cjs');

const exit = process.exit.bind(process);

/**
 * @param {object} facts What the driver found out as it started.
 * @param {(request: import('./events.cjs').Request) => Promise<boolean>} run Says whether the process can serve again.
 * @param {() => Promise<unknown>} [tearDown]
 */
async function serve(facts, run, tearDown = async () => {}) {
  events.sendTo(process.env.DTPLAN_EVENTS ?? '');
  events.emit('started', { facts });
  const lines = readline.createInterface({ input: process.stdin });
  lines.on('close', () => tearDown().finally(() => exit(0)));
  writeSync(1, '\ndtplan: ready\n');
  for await (const line of lines) {
    const request = JSON.parse(line);
    events.sendTo(request.events);
    const fresh = await run(request);
    events.emit('done');
    writeSync(1, `\ndtplan: ended 0${fresh ? '' : ' spent'}\n`);
  }
}

/** @param {unknown} error */
function die(error) {
  writeSync(2, `${error instanceof Error ? error.message : error}\n`);
  exit(1);
}

module.exports = { serve, die };
