import asyncio
import logging
import os
import threading
from queue import Queue
from typing import Optional

import boto3
import httpx
import redis
import redis.asyncio as aioredis
import requests
from django.core.cache import cache
from django.db import transaction
from kafka import KafkaConsumer, KafkaProducer
from sqlalchemy.orm import Session

logger = logging.getLogger(__name__)
_lock = threading.Lock()


class Service:
    def __init__(self, session: Session, url, shared: Optional[redis.Redis] = None):
        self.session = session
        self.shared = shared
        self.guard = threading.Lock()
        self.turn = asyncio.Lock()
        self.slots = asyncio.Semaphore(4)
        self.jobs = Queue(10)
        self.redis = redis.Redis.from_url(url)
        self.later = aioredis.from_url(url)
        self.producer = KafkaProducer()
        self.consumer = KafkaConsumer("jobs")
        self.sqs = boto3.client("sqs")
        self.seen = {}
        self.locks = {}

    def locking(self, key):
        with self.guard:  # is lock
            self.jobs.put(1)  # is send is held
            self.jobs.put_nowait(1)  # not send
            self.jobs.put(1, block=False)  # not send
        self.seen[key] = 1  # is store not held
        with _lock:  # is lock
            self.seen.get(key)  # not cache-read not receive
        with self.locks[key]:  # is lock
            pass
        with self.lock_for(key):  # is lock
            pass
        self.guard.acquire()  # is lock
        try:
            self.seen.pop(key)  # is store is held
        finally:
            self.guard.release()  # is unlock
        self.guard.acquire(blocking=False)  # is try-lock

    async def waiting(self):
        async with self.turn:  # is lock
            await asyncio.sleep(1)  # is sleep is await is held
        async with self.slots:  # is limit not lock
            pass
        asyncio.create_task(self.waiting())  # is spawn
        async with httpx.AsyncClient() as client:
            await client.post("/a")  # is remote-write
        await self.later.get("a")  # is cache-read

    def storing(self, order):
        with transaction.atomic():  # is begin
            Order.objects.create(id=1)  # is remote-write
            order.save()  # is remote
        self.session.add(order)  # is remote-write not store
        self.session.commit()  # is commit
        self.session.execute("UPDATE orders SET paid = 1")  # is query
        with open("state", "w") as out:
            out.write("x")  # is write
            os.fsync(out.fileno())  # is sync
        os.replace("state", "kept")  # is rename
        "a".replace("a", "b")  # not rename

    def caching(self):
        self.redis.get("a")  # is cache-read
        self.redis.set("a", 1, ex=5)  # is cache-write
        self.shared.delete("a")  # is invalidate
        self.redis.expire("a", 5)  # is renew
        cache.delete("a")  # is invalidate

    def messaging(self, message):
        self.producer.send("jobs", b"")  # is publish
        self.consumer.commit()  # is ack not commit
        self.sqs.delete_message(ReceiptHandle=message)  # is ack
        charge.delay(1)  # is publish
        requests.post("/a")  # is remote-write
        requests.request("GET", "/a")  # is remote
        logger.exception("failed")  # is log
