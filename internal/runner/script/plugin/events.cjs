// Reports to dtplan, one JSON object a line. Nothing is buffered, since a test may end the process.
'use strict';

// Taken now: a test may leave any of these mocked.
const { openSync, writeSync, closeSync, readFileSync } = require('node:fs');
const { stringify, parse } = JSON;

/**
 * @typedef {{file: string, line: number}} Place
 * @typedef {Place & {seconds: number}} Pause
 * @typedef {Pause & {thread: string, arrival: number, waits: boolean}} Hold
 * @typedef {{file: string, tests: string[]}} Segment Tests that follow each other in one file.
 * @typedef {object} Request
 * @property {string[]} tests
 * @property {string} events
 * @property {string} backups
 * @property {boolean} [watch]
 * @property {string[]} [reset]
 * @property {string[]} [follow]
 * @property {number} [keep]
 * @property {boolean} [hooks]
 * @property {string[]} [probe]
 * @property {number} [random]
 * @property {number} [clock]
 * @property {{sites: Place[], clock?: number, zone?: string}} [exempt]
 * @property {Pause} [delay]
 * @property {Pause} [stretch]
 * @property {boolean} [steps]
 * @property {Hold[]} [holds]
 * @property {boolean} [marks]
 * @property {number} [busy_port]
 * @property {boolean} [offline]
 * @property {{segments: Segment[], list?: boolean, seed?: string}} own
 */

let path = '';

/** @param {string} file */
function sendTo(file) {
  path = file;
}

/**
 * @param {string} event
 * @param {object} [fields]
 */
function emit(event, fields) {
  const descriptor = openSync(path, 'a');
  writeSync(descriptor, stringify({ event, ...fields }) + '\n');
  closeSync(descriptor);
}

/**
 * Returns what the processes of this run have reported.
 * @param {string} event
 * @returns {any[]}
 */
function emitted(event) {
  closeSync(openSync(path, 'a'));
  const lines = readFileSync(path, 'utf8').split('\n');
  return lines.filter((line) => line.startsWith(`{"event":"${event}"`)).map((line) => parse(line));
}

module.exports = { sendTo, emit, emitted };
