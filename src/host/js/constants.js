'use strict';
const { errno, signals } = require('os').constants;

return Object.freeze({ ...errno, ...signals, ...require('fs').constants });
