import { tenTo } from "../../format/long-double.ts";

/** An exact decimal number: `units` × 10^-scale. Whatever loses digits cuts them off, towards zero. */
export class Decimal {
  readonly units: bigint;
  readonly scale: number;

  constructor(units: bigint, scale = 0) {
    this.units = units;
    this.scale = scale;
  }

  get isZero(): boolean {
    return this.units === 0n;
  }

  get negative(): boolean {
    return this.units < 0n;
  }

  get magnitude(): bigint {
    return this.negative ? -this.units : this.units;
  }

  rescale(scale: number): Decimal {
    const more = scale - this.scale;
    return more === 0 ? this : new Decimal(more > 0 ? this.units * tenTo(more) : this.units / tenTo(-more), scale);
  }

  negated(): Decimal {
    return new Decimal(-this.units, this.scale);
  }

  plus(other: Decimal): Decimal {
    const scale = Math.max(this.scale, other.scale);
    return new Decimal(this.rescale(scale).units + other.rescale(scale).units, scale);
  }

  minus(other: Decimal): Decimal {
    return this.plus(other.negated());
  }

  times(other: Decimal): Decimal {
    return new Decimal(this.units * other.units, this.scale + other.scale);
  }

  dividedBy(other: Decimal, scale: number): Decimal {
    return new Decimal(this.rescale(scale + other.scale).units / other.units, scale);
  }

  /** With all its places, and a digit before the point. */
  toFixed(): string {
    const { scale } = this;
    const digits = this.magnitude.toString().padStart(scale + 1, "0");
    return (this.negative ? "-" : "") + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
  }
}
