use std::collections::HashMap;
use std::fs::{self, File};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, RwLock};

use rdkafka::producer::FutureProducer;
use redis::AsyncCommands;
use sqlx::PgPool;
use tokio::sync::{mpsc, oneshot, Semaphore};

struct State {
    term: u64,
}

struct Service {
    state: Arc<Mutex<State>>,
    seen: RwLock<HashMap<String, u64>>,
    turn: tokio::sync::Mutex<u64>,
    slots: Arc<Semaphore>,
    jobs: mpsc::Sender<u64>,
    events: mpsc::UnboundedSender<u64>,
    count: AtomicU64,
    pool: PgPool,
    producer: FutureProducer,
    http: reqwest::Client,
}

impl Service {
    async fn locking(&self, key: String, reply: oneshot::Sender<u64>) {
        let mut state = self.state.lock().unwrap(); // is lock
        state.term += 1; // is store is held
        self.jobs.send(1).await; // is send is held
        self.events.send(1); // not send
        reply.send(1); // not send
        drop(state);
        self.count.fetch_add(1, Ordering::SeqCst); // is atomic-store not held
        self.seen.write().unwrap().insert(key, 1); // is lock is store
        self.count.load(Ordering::SeqCst); // is atomic-load not held
        {
            let seen = self.seen.read().map_err(|_| Poisoned)?; // is read-lock
            seen.get(&key); // is held
        }
        let copy = *self.turn.lock().await; // is lock
        self.slots.acquire().await; // is limit not held
    }

    async fn waiting(&self, mut inbox: mpsc::Receiver<u64>) {
        tokio::spawn(async move { work().await }); // is spawn
        tokio::time::sleep(PAUSE).await; // is sleep
        inbox.recv().await; // is receive
        tokio::time::timeout(PAUSE, work()).await; // is timer
    }

    async fn storing(&self) -> Result<()> {
        let mut tx = self.pool.begin().await?; // is begin
        sqlx::query("UPDATE orders SET paid = $1").bind(true).execute(&mut *tx).await?; // is query
        sqlx::query!("DELETE FROM orders WHERE id = $1", 1).execute(&mut *tx).await?; // is query
        tx.commit().await?; // is commit
        let mut file = File::create("state")?; // is acquire
        file.write_all(b"x")?; // is write
        file.sync_all()?; // is sync
        fs::rename("state", "kept")?; // is rename
        tokio::fs::rename("state", "kept").await?; // is rename
        Ok(())
    }

    async fn messaging(&self, conn: &mut redis::aio::MultiplexedConnection) {
        conn.get("a").await; // is cache-read
        conn.set_ex("a", 1, 5).await; // is cache-write
        conn.del("a").await; // is invalidate
        self.producer.send(record, PAUSE).await; // is publish
        self.http.post("/a").send().await; // is remote-write
        tracing::warn!("failed"); // is log
        error!(?key, "failed"); // is log
    }
}
