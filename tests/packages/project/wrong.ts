import { area, Kind, type Getters } from './shapes';

area({ kind: Kind.Circle, raduis: 1 });
export const getters: Getters<{ size: number }> = { getSize: () => 'large' };
