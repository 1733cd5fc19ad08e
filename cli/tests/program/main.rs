//! Every command, through the built program.

mod files;
mod harness;
mod kernels;
mod operations;
mod plans;

use std::fs::File;

use harness::{Finished, Folder};
use npyz::WriterBuilder;

impl Folder {
    #[track_caller]
    fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.output(line)).unwrap()
    }

    fn write_npy<T: npyz::AutoSerialize + Copy>(&self, name: &str, shape: &[u64], values: &[T]) {
        let options = npyz::WriteOptions::new().default_dtype().shape(shape);
        let mut npy = options.writer(File::create(self.path(name)).unwrap()).begin_nd().unwrap();
        npy.extend(values.iter().copied()).unwrap();
        npy.finish().unwrap();
    }

    /// The shape and the values. It fails unless the file's type is `T`.
    fn npy<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let npy = npyz::NpyFile::new(File::open(self.path(name)).unwrap()).unwrap();
        (npy.shape().to_vec(), npy.into_vec().unwrap())
    }

    /// The width and the grey levels.
    fn png(&self, name: &str) -> (usize, Vec<u8>) {
        let file = std::io::BufReader::new(File::open(self.path(name)).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        (reader.next_frame(&mut pixels).unwrap().width as usize, pixels)
    }
}
