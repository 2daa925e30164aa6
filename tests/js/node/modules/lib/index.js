#!/usr/bin/env node
exports.early = 1;
exports.seen = require('./cycle').seen; // no final newline