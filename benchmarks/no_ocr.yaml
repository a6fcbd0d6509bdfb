ocr:
  enabled: false
