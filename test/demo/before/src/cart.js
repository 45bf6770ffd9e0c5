const FREE_SHIPPING_FROM = 5000;
const SHIPPING = 490;

/** Prices are in cents. */
export function total(items) {
  const goods = items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  return goods > FREE_SHIPPING_FROM ? goods : goods + SHIPPING;
}
