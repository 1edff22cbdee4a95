//! A result's JSON without its rows, of which a big net has millions.

use serde::ser::{Error as _, Impossible, Serialize, SerializeMap, SerializeStruct, Serializer};
use serde_json::{Error, Map, Value, to_value};

const ROWS: &str = "results";

/// The top-level entries of `result`, but for the rows, which are never visited.
pub(crate) fn without_rows(result: &impl Serialize) -> Result<Value, Error> {
    result.serialize(Facts::default())
}

#[derive(Default)]
struct Facts {
    entries: Map<String, Value>,
    key: String,
}

impl SerializeMap for Facts {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: ?Sized + Serialize>(&mut self, key: &T) -> Result<(), Error> {
        self.key = serde_json::from_value(to_value(key)?)?;
        Ok(())
    }

    fn serialize_value<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<(), Error> {
        if self.key != ROWS {
            self.entries.insert(self.key.clone(), to_value(value)?);
        }
        Ok(())
    }

    fn end(self) -> Result<Value, Error> {
        Ok(self.entries.into())
    }
}

impl SerializeStruct for Facts {
    type Ok = Value;
    type Error = Error;

    fn serialize_field<T: ?Sized + Serialize>(&mut self, key: &'static str, value: &T) -> Result<(), Error> {
        self.serialize_entry(key, value)
    }

    fn end(self) -> Result<Value, Error> {
        SerializeMap::end(self)
    }
}

/// Refuses the shapes that no result has.
macro_rules! refuse {
    ($($method:ident $(<$generic:ident>)? ($($argument:ty),*) $(-> $output:ident)?;)*) => {$(
        fn $method $(<$generic: ?Sized + Serialize>)? (self, $(_: $argument),*) -> Result<refuse!(@ $($output)?), Error> {
            Err(Error::custom("a result is an object"))
        }
    )*};
    (@) => { Value };
    (@ $output:ident) => { $output };
}

type Never = Impossible<Value, Error>;

impl Serializer for Facts {
    type Ok = Value;
    type Error = Error;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeStructVariant = Never;

    fn serialize_map(self, _: Option<usize>) -> Result<Self, Error> {
        Ok(self)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, Error> {
        Ok(self)
    }

    refuse! {
        serialize_bool(bool); serialize_char(char); serialize_f32(f32); serialize_f64(f64);
        serialize_i8(i8); serialize_i16(i16); serialize_i32(i32); serialize_i64(i64);
        serialize_u8(u8); serialize_u16(u16); serialize_u32(u32); serialize_u64(u64);
        serialize_str(&str); serialize_bytes(&[u8]); serialize_none(); serialize_some<T>(&T);
        serialize_unit(); serialize_unit_struct(&str); serialize_unit_variant(&str, u32, &str);
        serialize_newtype_struct<T>(&str, &T); serialize_newtype_variant<T>(&str, u32, &str, &T);
        serialize_seq(Option<usize>) -> Never; serialize_tuple(usize) -> Never;
        serialize_tuple_struct(&str, usize) -> Never;
        serialize_tuple_variant(&str, u32, &str, usize) -> Never;
        serialize_struct_variant(&str, u32, &str, usize) -> Never;
    }
}
