// Notes fixed ports and calls beyond loopback, and makes either fail on request.
'use strict';

const net = require('node:net');
const project = require('./project.cjs');

/**
 * @typedef {import('./events.cjs').Request} Request
 * @typedef {import('./conditions.cjs').Conditions} Conditions
 */

const { nextTick } = process;

/** @param {string} host */
function isRemote(host) {
  return !/^(?:(?:.+\.)?localhost\.?|(?:::ffff:)?127(?:\.\d+){3}|::1?|0\.0\.0\.0)$/i.test(host);
}

/**
 * Returns a function that takes the hooks away again.
 * @param {Request} request @param {Conditions} conditions
 */
function intercept(request, conditions) {
  const { listen } = net.Server.prototype;
  const { connect } = net.Socket.prototype;
  net.Server.prototype.listen = new Proxy(listen, {
    apply(_, server, args) {
      const port = Number(args[0]?.port ?? args[0]);
      if (port > 0) conditions.reach('listen', project.here(), { port });
      if (port !== request.busy_port) return Reflect.apply(listen, server, args);
      const error = new Error(`listen EADDRINUSE: address already in use ${args[0].host ?? (typeof args[1] === 'string' ? args[1] : '::')}:${port}`);
      nextTick(() => server.emit('error', Object.assign(error, { code: 'EADDRINUSE', syscall: 'listen', port })));
      return server;
    },
  });
  net.Socket.prototype.connect = new Proxy(connect, {
    apply(_, socket, args) {
      const [first, second] = args.flat();
      const host = first?.path ? '' : (first?.host ?? (typeof second === 'string' ? second : ''));
      if (host && isRemote(host)) conditions.reach('dial', project.here(), { host });
      if (!host || !isRemote(host) || !request.offline) return Reflect.apply(connect, socket, args);
      socket.connecting = true;
      nextTick(() => socket.destroy(Object.assign(new Error(`getaddrinfo EAI_AGAIN ${host}`), { code: 'EAI_AGAIN' })));
      return socket;
    },
  });
  return () => {
    net.Server.prototype.listen = listen;
    net.Socket.prototype.connect = connect;
  };
}

module.exports = { intercept, isRemote };
