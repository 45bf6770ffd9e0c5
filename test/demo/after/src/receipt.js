import { readJsonSync } from 'node:fs';

export const shop = () => readJsonSync('shop.json');
