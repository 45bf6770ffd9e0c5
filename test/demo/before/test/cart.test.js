import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('adds shipping to a small order', () => {
  assert.equal(total([{ price: 1200, quantity: 2 }]), 2890);
});
