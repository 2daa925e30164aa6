export const self = await Promise.resolve(this);
