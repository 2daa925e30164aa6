exports.seen = Object.keys(require('./'));
