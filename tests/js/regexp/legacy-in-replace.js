// A global replacement finds every match before it calls back, so the legacy properties describe the last.
console.log('a1b2c3'.replace(/(\d)/g, () => RegExp.$1), RegExp.$1, RegExp.leftContext);
console.log('a1b2c3'.replace(/(\d)/, () => RegExp.$1), RegExp.$1);
console.log('a1b2'.replace(/(\d)/g, () => RegExp.$1 + /(x)/.exec('x')[0] + RegExp.$1), RegExp.$1);
console.log('a1b2'.replace(/\d*/g, '-'), RegExp.leftContext, 'a1b2'.match(/([a-z])\d/g), RegExp.$1);
