"""The built-in engine: the two models that come in rapidocr's wheel, run directly on onnxruntime."""
