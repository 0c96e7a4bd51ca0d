//! The few messages of `onnx.proto` that an export needs, under their field numbers there.

use prost::{Message, Oneof};

pub const ML: &str = "ai.onnx.ml";

pub const INT64: i32 = 7;
pub const STRING: i32 = 8;
pub const DOUBLE: i32 = 11;

#[derive(Message)]
pub struct Model {
    #[prost(int64, tag = "1")]
    pub ir_version: i64,
    #[prost(string, tag = "2")]
    pub producer_name: String,
    #[prost(string, tag = "3")]
    pub producer_version: String,
    #[prost(message, optional, tag = "7")]
    pub graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    pub opset_import: Vec<Opset>,
    #[prost(message, repeated, tag = "14")]
    pub metadata_props: Vec<Property>,
}

#[derive(Message)]
pub struct Opset {
    #[prost(string, tag = "1")]
    pub domain: String,
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Message)]
pub struct Property {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Message)]
pub struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub node: Vec<Node>,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(message, repeated, tag = "5")]
    pub initializer: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub input: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    pub output: Vec<ValueInfo>,
}

#[derive(Message)]
pub struct Node {
    #[prost(string, repeated, tag = "1")]
    pub input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub output: Vec<String>,
    #[prost(string, tag = "4")]
    pub op_type: String,
    #[prost(message, repeated, tag = "5")]
    pub attribute: Vec<Attribute>,
    #[prost(string, tag = "7")]
    pub domain: String,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(float, optional, tag = "2")]
    f: Option<f32>,
    #[prost(int64, optional, tag = "3")]
    i: Option<i64>,
    #[prost(message, optional, tag = "5")]
    t: Option<Tensor>,
    #[prost(float, repeated, tag = "7")]
    floats: Vec<f32>,
    #[prost(int64, repeated, tag = "8")]
    ints: Vec<i64>,
    #[prost(string, repeated, tag = "9")]
    strings: Vec<String>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

impl Attribute {
    fn empty(name: &str, kind: i32) -> Self {
        Self { name: name.to_owned(), kind, ..Self::default() }
    }

    pub fn float(name: &str, value: f32) -> Self {
        Self { f: Some(value), ..Self::empty(name, 1) }
    }

    pub fn int(name: &str, value: i64) -> Self {
        Self { i: Some(value), ..Self::empty(name, 2) }
    }

    pub fn tensor(name: &str, value: Tensor) -> Self {
        Self { t: Some(value), ..Self::empty(name, 4) }
    }

    pub fn floats(name: &str, values: impl Iterator<Item = f32>) -> Self {
        Self { floats: values.collect(), ..Self::empty(name, 6) }
    }

    pub fn ints(name: &str, values: impl Iterator<Item = usize>) -> Self {
        Self { ints: values.map(|value| value as i64).collect(), ..Self::empty(name, 7) }
    }

    pub fn strings<'a>(name: &str, values: impl Iterator<Item = &'a str>) -> Self {
        Self { strings: values.map(str::to_owned).collect(), ..Self::empty(name, 8) }
    }
}

#[derive(Message)]
pub struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    pub dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    data_type: i32,
    #[prost(string, repeated, tag = "6")]
    string_data: Vec<String>,
    #[prost(int64, repeated, tag = "7")]
    int64_data: Vec<i64>,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(double, repeated, tag = "10")]
    double_data: Vec<f64>,
}

impl Tensor {
    fn vector(data_type: i32, length: usize) -> Self {
        Self { dims: vec![length as i64], data_type, ..Self::default() }
    }

    pub fn doubles(values: Vec<f64>) -> Self {
        let vector = Self::vector(DOUBLE, values.len());
        Self { double_data: values, ..vector }
    }

    pub fn ints(values: &[i64]) -> Self {
        Self { int64_data: values.to_vec(), ..Self::vector(INT64, values.len()) }
    }

    pub fn strings(values: &[String]) -> Self {
        Self { string_data: values.to_vec(), ..Self::vector(STRING, values.len()) }
    }
}

#[derive(Message)]
pub struct ValueInfo {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, optional, tag = "2")]
    kind: Option<Type>,
}

impl ValueInfo {
    /// A tensor with any number of rows, each a single element or `width` of them.
    pub fn rows(name: &str, elem_type: i32, width: Option<usize>) -> Self {
        let sizes =
            [Size::Named("rows".to_owned())].into_iter().chain(width.map(|width| Size::Fixed(width as i64)));
        let shape = Shape { dim: sizes.map(|size| Dimension { size: Some(size) }).collect() };
        let tensor_type = Some(TensorType { elem_type, shape: Some(shape) });
        Self { name: name.to_owned(), kind: Some(Type { tensor_type }) }
    }
}

#[derive(Message)]
struct Type {
    #[prost(message, optional, tag = "1")]
    tensor_type: Option<TensorType>,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    elem_type: i32,
    #[prost(message, optional, tag = "2")]
    shape: Option<Shape>,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    dim: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(oneof = "Size", tags = "1, 2")]
    size: Option<Size>,
}

#[derive(Oneof)]
enum Size {
    #[prost(int64, tag = "1")]
    Fixed(i64),
    #[prost(string, tag = "2")]
    Named(String),
}
