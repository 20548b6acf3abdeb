//! Sends a worker's output to the client. A short answer is buffered, so a failure still gets an error status.
//! A long one is streamed. If that fails, the connection is aborted, so the answer never looks complete.

use std::io::{self, Write};
use std::mem::take;
use std::time::Duration;

use axum::body::{Body, Bytes};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

use crate::app::service::{RequestError, Workers};
use crate::rdf::sparql::Cancellation;

const CHUNK_BYTES: usize = 256 << 10;
/// A client that takes no chunk for this long loses its worker.
const STALL: Duration = Duration::from_secs(30);

pub enum Output {
    Whole(Bytes),
    Stream(Body),
}

impl From<Output> for Body {
    fn from(output: Output) -> Self {
        match output {
            Output::Whole(bytes) => bytes.into(),
            Output::Stream(body) => body,
        }
    }
}

pub struct Pipe {
    pub cancellation: Cancellation,
    buffer: Vec<u8>,
    written: u64,
    max_bytes: u64,
    chunks: mpsc::Sender<io::Result<Bytes>>,
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.written += bytes.len() as u64;
        if self.written > self.max_bytes {
            self.cancellation.stop(format!("its answer is larger than {} MB", self.max_bytes >> 20));
        }
        if let Some(reason) = self.cancellation.reason() {
            return Err(io::Error::other(reason));
        }
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= CHUNK_BYTES {
            let sent = self.chunks.send_timeout(Ok(take(&mut self.buffer).into()), STALL);
            Handle::current().block_on(sent).map_err(|_| io::ErrorKind::BrokenPipe)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub async fn run(
    workers: &Workers,
    max_bytes: u64,
    job: impl FnOnce(&mut Pipe) -> Result<(), RequestError> + Send + 'static,
) -> Result<Output, RequestError> {
    let (chunks, mut receiver) = mpsc::channel(1);
    let last_chunk = chunks.clone();
    let mut work = Box::pin(workers.clone().run(move |cancellation| {
        let mut pipe =
            Pipe { cancellation: cancellation.clone(), buffer: Vec::new(), written: 0, max_bytes, chunks };
        job(&mut pipe).map(|()| pipe.buffer)
    }));
    tokio::select! {
        rest = &mut work => {
            let first = receiver.try_recv().ok().and_then(Result::ok).unwrap_or_default();
            Ok(Output::Whole([&first[..], &rest?].concat().into()))
        }
        Some(first) = receiver.recv() => {
            tokio::spawn(async move {
                tokio::select! {
                    rest = work => drop(last_chunk.send(rest.map(Bytes::from).map_err(io::Error::other)).await),
                    () = last_chunk.closed() => {}
                }
            });
            Ok(Output::Stream(Body::from_stream(tokio_stream::once(first).chain(ReceiverStream::new(receiver)))))
        }
    }
}
