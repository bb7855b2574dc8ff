// SPDX-License-Identifier: GPL-2.0

//! A producer fills a buffer of 128 KiB, and a consumer reads it and hands it back, 100 times.

use std::{hint::black_box, sync::mpsc};

const ROUNDS: u32 = 100;
const WORDS: usize = 32 * 1024;

fn main() {
    let usage = "producer-consumer PRODUCER_CPU CONSUMER_CPU";
    let cpus = programs::arguments(usage, |words| match *words {
        [producer, consumer] => Some([producer.parse().ok()?, consumer.parse().ok()?]),
        _ => None,
    });

    let (send_full, full) = mpsc::channel::<Vec<u32>>();
    let (send_empty, empty) = mpsc::channel();
    let producer = move || {
        let mut buffer = vec![0; WORDS];
        for round in 0..ROUNDS {
            buffer.fill(round);
            send_full.send(buffer).expect("the consumer waits");
            buffer = empty.recv().expect("the consumer answers");
        }
    };
    let consumer = move || {
        for buffer in full {
            black_box(buffer.iter().max());
            send_empty.send(buffer).expect("the producer waits");
        }
    };
    programs::on_cpus(cpus, producer, consumer);
}
