use std::sync::{self, mpsc::Sender as Tx, Mutex};

const LIMIT: u64 = 1_000u64;

/// What a node stores.
#[derive(Serialize)]
pub struct Node<T> {
    #[serde(rename = "t")]
    term: Mutex<T>,
}

enum Command { Stop = 1, Put { key: String }, Raw(Vec<u8>) }

impl<T: Clone> Service for Node<T> {
    /// Never blocks.
    #[instrument]
    async fn run(&mut self, mut rx: Receiver<T>) -> Result<u64, Error> {
        {
            let guard = self.term.lock().unwrap();
            tracing::info!(term = %guard.get(), "started {}", self.id());
        }
        let Some(peer) = self.peer else { bail!("no peer") };
        while let Some(batch) = rx.recv().await {
            *self.count += batch[1..].len() as u64;
        }
        if let Err(e) = Self::flush::<T>(&peer).await {
            panic!("{e}");
        }
        tokio::spawn(async move { peer.call().await? });
        tokio::select! {
            biased;
            Some(m) = rx.recv(), if open => { self.apply(m); }
            _ = sleep(WAIT) => return Ok(0),
            else => {}
        }
        match self.read() {
            Ok(Command::Put { key, .. }) if matches!(key, Key::Own(_)) => Ok(1),
            Ok(Command::Stop) | Ok(None) => if done { Ok(2) } else { todo!() },
            Err(e) => { log(vec![e]); Err(e) }
            _ => loop { break; },
        }
    }
}

impl Node<u8> {
    pub fn new() -> Self { Self { term, ..Default::default() } }
    fn touch(&self) { self.mark(|n| n + 1) }
}

cfg_net! { fn bind() {} }

#[cfg(test)]
mod tests {
    fn helper() {}
    #[tokio::test]
    async fn runs() { assert_eq!(helper(), ()); }
}
