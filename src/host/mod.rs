//! The console, files, process and event loop.
