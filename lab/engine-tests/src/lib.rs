#![cfg(test)]

mod sim;
mod tests;

use catalog::engine;
