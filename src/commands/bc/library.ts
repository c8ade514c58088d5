/**
 * The functions of `bc -l`, in bc. Each works with guard digits, and cuts its result to the caller's scale.
 * They call only the helpers whose names end in `_`, so that a program may redefine the others.
 */
export const MATH_LIBRARY = `
/* x + sign x^3/3 + x^5/5 + sign x^7/7 ...: the inverse tangent if sign is -1, and the hyperbolic one if it is 1. */
define odd_series_(x, sign) {
  auto sum, square, n
  square = sign * x * x
  for (n = 1; x != 0; n += 2) { sum += x / n; x *= square }
  return sum
}

define arctangent_(x) {
  auto factor
  for (factor = 1; x > .01 || x < -.01; factor *= 2) x /= 1 + sqrt(1 + x * x)
  return factor * odd_series_(x, -1)
}

define sine_(x) {
  auto places, turn, turns, term, sum, n
  places = scale
  scale += 12 + length(x) - scale(x)
  turn = 8 * arctangent_(1)
  scale = 0; turns = x / turn; scale = places + 12
  x -= turns * turn
  n = 1
  for (term = x; term != 0; n += 2) { sum += term; term = -term * x * x / ((n + 1) * (n + 2)) }
  scale = places
  return sum / 1
}

define s(x) { return sine_(x) }

/* The quarter turn has only a fifth more places than the result, which gives the last digits that GNU's has. */
define c(x) {
  auto places, eighth
  places = scale; scale += places / 5 + 12
  eighth = arctangent_(1)
  scale -= 12
  x = sine_(x + 2 * (eighth / 1))
  scale = places
  return x / 1
}

define a(x) {
  auto places
  places = scale; scale += 12
  x = arctangent_(x)
  scale = places
  return x / 1
}

define l(x) {
  auto places, factor
  if (x <= 0) return (1 - 10 ^ scale) / 1
  places = scale; scale += 20 + scale(x)
  for (factor = 2; x > 1.01 || x < .99; factor *= 2) x = sqrt(x)
  x = factor * odd_series_((x - 1) / (x + 1), 1)
  scale = places
  return x / 1
}

define e(x) {
  auto places, size, halvings, term, sum, n
  places = scale
  size = x
  if (x < 0) size = -x
  scale += 20 + size / 2
  for (halvings = 0; size > .1; halvings++) size /= 2
  for (term = 1; term != 0; term = term * size / ++n) sum += term
  while (halvings--) sum *= sum
  scale = places
  if (x < 0) return 1 / sum
  return sum / 1
}

define j(n, x) {
  auto places, term, sum, k
  places = scale; scale = 0; n /= 1
  if (n < 0) { n = -n; x = -x }
  scale = places + 12 + sqrt(x * x) / 2
  term = 1
  for (k = 1; k <= n; k++) term = term * x / (2 * k)
  for (k = 1; term != 0; k++) { sum += term; term = -term * x * x / (4 * k * (k + n)) }
  scale = places
  return sum / 1
}
`;
