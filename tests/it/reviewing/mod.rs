//! reviewing
