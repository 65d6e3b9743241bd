"""Celery's Redis transport, with a message taken and noted as unacknowledged in one step.

Kombu pops a message and only then notes it, so a worker or a Redis that dies in between loses it for good.
"""

import time
from typing import Any

from kombu.transport import redis

_WAIT_SECONDS = 0.1
# Answers as BRPOP does, and writes what `kombu.transport.redis.QoS.append` will write again.
_TAKE = """
local function note(item)
    local properties = cjson.decode(item).properties
    local tag, to = properties.delivery_tag, properties.delivery_info
    local parts = {item, cjson.encode(to.exchange), cjson.encode(to.routing_key)}
    redis.call('HSET', KEYS[1], tag, '[' .. table.concat(parts, ',') .. ']')
    redis.call('ZADD', KEYS[2], ARGV[1], tag)
end
for position = 3, #KEYS do
    local item = redis.call('RPOP', KEYS[position])
    if item then
        pcall(note, item)
        return {KEYS[position], item}
    end
end
"""


# Kombu's classes carry no types.
_kombu: Any = redis


class Channel(_kombu.Channel):  # type: ignore[misc]
    _never_acknowledged: frozenset[str] = frozenset()
    _idle = False
    _waiting = False

    def basic_consume(self, queue: str, no_ack: bool, *arguments: Any, **options: Any) -> Any:
        if no_ack:
            self._never_acknowledged |= {queue}
        return super().basic_consume(queue, no_ack, *arguments, **options)

    def _brpop_start(self, *arguments: Any, **options: Any) -> None:
        self._waiting = False
        if not self.ack_emulation or not self._never_acknowledged.isdisjoint(self.active_queues):
            super()._brpop_start(*arguments, **options)
            return
        queues = self._queue_cycle.consume(len(self.active_queues))
        if not queues:
            return
        lists = [self._q_for_pri(queue, priority) for priority in self.priority_steps for queue in queues]
        keys = [self.global_keyprefix + key for key in (self.unacked_key, self.unacked_index_key, *lists)]
        commands: list[tuple[Any, ...]] = [("EVAL", _TAKE, len(keys), *keys, time.time())]
        if self._idle:
            # A script cannot block. Moving a message to where it is already waits for one, and takes nothing.
            commands.insert(0, ("BLMOVE", keys[2], keys[2], "RIGHT", "RIGHT", _WAIT_SECONDS))
        connection = self._in_poll = self.client.connection
        self._brpop_sent_at, self._waiting = time.monotonic(), self._idle
        connection.send_packed_command(connection.pack_commands(commands))

    def _brpop_read(self, **options: Any) -> Any:
        if self._waiting:
            self._waiting = False
            try:
                self.client.connection.read_response()
            except BaseException:
                # The script's answer is still to come, and must not be taken for a later one.
                self.client.connection.disconnect()
                self._in_poll = None
                raise
        # Kombu raises when nothing came.
        self._idle = True
        delivered = super()._brpop_read(**options)
        self._idle = False
        return delivered


class Transport(_kombu.Transport):  # type: ignore[misc]
    Channel = Channel
