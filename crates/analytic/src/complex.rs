//! The little complex arithmetic that inverting a Laplace transform needs.

use std::ops::{Add, Div, Mul, Sub};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Complex64 {
    pub(crate) re: f64,
    pub(crate) im: f64,
}

impl Complex64 {
    pub(crate) fn new(re: f64, im: f64) -> Self {
        Self { re, im }
    }

    pub(crate) fn exp(self) -> Self {
        self.re.exp() * Self::new(self.im.cos(), self.im.sin())
    }

    pub(crate) fn sqrt(self) -> Self {
        let angle = self.im.atan2(self.re) / 2.0;
        self.re.hypot(self.im).sqrt() * Self::new(angle.cos(), angle.sin())
    }
}

impl From<f64> for Complex64 {
    fn from(re: f64) -> Self {
        Self::new(re, 0.0)
    }
}

macro_rules! operation {
    ($name:ident $method:ident |$a:ident, $b:ident| $body:expr) => {
        impl<T: Into<Complex64>> $name<T> for Complex64 {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                let ($a, $b): (Self, Self) = (self, other.into());
                $body
            }
        }
        impl $name<Complex64> for f64 {
            type Output = Complex64;
            fn $method(self, other: Complex64) -> Complex64 {
                Complex64::from(self).$method(other)
            }
        }
    };
}

operation!(Add add |a, b| Self::new(a.re + b.re, a.im + b.im));
operation!(Sub sub |a, b| Self::new(a.re - b.re, a.im - b.im));
operation!(Mul mul |a, b| Self::new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re));
operation!(Div div |a, b| a * Self::new(b.re, -b.im) * (b.re * b.re + b.im * b.im).recip());

impl std::iter::Product for Complex64 {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(1.0.into(), |product, factor| product * factor)
    }
}
