import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('adds shipping to a small order', () => {
  assert.equal(total([{ price: 1200, quantity: 2 }]), 2890);
});

test('ships a large order for free', () => {
  assert.equal(total([{ price: 4000, quantity: 2 }]), 8000);
});

test('ships for free at exactly the threshold', () => {
  assert.equal(total([{ price: 2500, quantity: 2 }]), 5000);
});
