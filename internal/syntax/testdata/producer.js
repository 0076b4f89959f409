const { sleep, retry: again } = require('./util')
const Lock = require('async-mutex').Mutex

module.exports = ({ cluster }) => {
  let closed = false
  const send = async message => {
    if (!closed) await cluster.send(message)
  }
  return {
    send,
    close() { closed = true },
  }
}

Pool.prototype.get = function (key) { return this.items[key] }
const handlers = { ping: () => <Pong at={now()} /> }
