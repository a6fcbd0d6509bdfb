# docweir's settings, each at its default. Uncomment a line to change it.
# Paths are relative to this file. An unknown key is an error.

## How files are read.
read:
  ## The encoding of text files, such as gb18030. If null, it is detected for each file.
  # encoding: null
  ## A built-in reader's name, or a custom one as module:function. If null, content and extension select it.
  # reader: null
  ## Publish hidden content: invisible text, and hidden rows, columns, sheets and slides. Reviewers' comments
  ## and tracked deletions are never published.
  # publish_hidden: false

## How PDFs are read.
pdf:
  ## The library that extracts text. With pdfium, pypdf is the fallback for pages whose text is missing or
  ## garbled.
  # engine: pdfium
  ## Discard the text layer, and recognise every page. Set it in `overrides` for files whose text layer is
  ## wrong.
  # force_ocr: false
  ## The environment variable that contains the passwords to try on encrypted files, one per line.
  # password_env: DOCWEIR_PDF_PASSWORDS

## How HTML and MHT files are read.
html:
  ## What to keep: `main` omits navigation, sidebars and comments; `all` keeps all visible text; `auto` is
  ## `main` for a page of a web site and `all` for a document saved as HTML.
  # content: auto

## How JSON Lines files are read.
jsonl:
  ## The field that contains each record's text. Dots select nested fields, as in `article.body`.
  # text_field: text
  ## The field that contains each record's heading. A record without it gets its line number as the heading.
  # title_field: title
  ## Whether the text is Markdown. Otherwise it is read as plain text.
  # markdown: false

## Parsing of CSV files and workbooks. These settings apply to both chunks and typed tables.
sheets:
  ## The field separator of CSV files. If null, it is detected for each file.
  # separator: null
  ## The row number of the header. If set, each sheet is one table that starts there. If null, it is detected.
  # header_row: null
  ## A CSV file larger than this, or a workbook with more text than this, is typed but not chunked.
  # max_chunked_mb: 20.0
  ## The maximum number of cells in memory. A larger workbook fails. A CSV file of any length is streamed.
  # max_cells: 20000000

## OCR of scanned pages, pages with a garbled text layer, and image files. It runs locally.
ocr:
  ## Whether to run OCR. If null, OCR runs if the engine is installed.
  # enabled: null
  ## The OCR engine: rapidocr, or your own as module:function.
  # engine: rapidocr
  ## The resolution at which PDF pages are rendered for OCR.
  # dpi: 200
  ## A page whose mean confidence is below this value is not published, and is added to the review list.
  # min_confidence: 0.9
  ## The memory budget for all concurrent OCR tasks. If null, half of the machine's memory.
  # memory_mb: null

## Images that are embedded in PDF and Office files, or linked from Markdown and HTML.
pictures:
  ## Insert the text of images at their position. If null, embedded images that appear to contain text are
  ## recognised where OCR runs. If true, every image is, including linked ones, and `remote` and `caption_url`
  ## take effect.
  # enabled: null
  ## An image whose width or height is below this value is treated as decoration and ignored.
  # min_pixels: 32
  ## The maximum size of one image file, whether embedded, linked or fetched.
  # max_mb: 20.0
  ## Whether to fetch images from http and https URLs. Private and local addresses are never fetched.
  # remote: ignore
  ## The number of images that are processed concurrently if `remote` is fetch or `caption_url` is set.
  # connections: 4
  ## The base URL of an OpenAI-compatible vision endpoint, such as http://localhost:11434/v1. Images are sent
  ## to it unmasked, except those of files labelled local_only.
  # caption_url: null
  ## The name of the model at that endpoint.
  # caption_model: null
  ## The prompt that is sent with each image.
  # caption_prompt: "Describe this picture in one or two sentences, in the language of any text in it."
  ## The environment variable that contains the endpoint's API key, if it requires one.
  # caption_key_env: DOCWEIR_CAPTION_KEY

## Normalization, heading inference and the cleaning rules.
clean:
  ## Apply full Unicode NFKC outside code and formulas. It turns 10² into 102, and Chinese commas into ASCII
  ## ones.
  # nfkc: false
  ## Rejoin wrapped Chinese lines, and English words that are hyphenated at the end of a line.
  # rejoin_lines: true
  ## Mark numbered headings, such as 第一章 or 1.2.3, in text and Markdown files that have no markup for them.
  # infer_headings: true
  ## Whether a Markdown file's front matter stays in the text. Its title is the document's title in both
  ## cases.
  # front_matter: drop
  ## The cleaning rules: default, strict, a YAML file, or a list. Only the listed rules run. A list that only
  ## disables rules means the default set without them.
  # rules: default

## How documents are split into chunks.
chunk:
  ## The maximum number of characters in a chunk, including overlap and repeated table headers.
  # max_chars: 800
  ## The maximum number of characters that a chunk repeats from the previous one, in whole sentences. If it is
  ## not set, it is 150 or a quarter of max_chars, whichever is less.
  # overlap: 150
  ## Where to split a paragraph that is too long, in order of preference. Each is one of these four names, or
  ## a literal string to split after.
  # separators: ["sentence", "line", "clause", "word"]
  ## pipe keeps tables as they are. fields writes each row into the document as `header: value | header:
  ## value`.
  # table_rows: pipe
  ## The maximum number of tokens in a chunk, including special tokens. It requires `tokenizer`, and
  ## `max_chars` still applies.
  # max_tokens: null
  ## The path of a tokenizer.json, or the name of a model on Hugging Face, whose tokenizer is then downloaded.
  # tokenizer: null
  ## A custom chunker as module:function. It takes a document and these settings, and returns (start, end)
  ## ranges.
  # chunker: null

## A file that exceeds one of these limits is refused, and its reason names the limit.
limits:
  ## The maximum size of a file.
  # file_mb: 4096.0
  ## The maximum size of a file that is read as a single text: Markdown, plain text, HTML or mail.
  # text_mb: 256.0
  ## The maximum number of pages in a file.
  # pages: 20000
  ## The maximum size of an image.
  # megapixels: 200
  ## The maximum decompressed size of a zipped document, such as a docx, xlsx or epub file.
  # unpacked_mb: 2048.0
  ## The maximum number of files in an archive, a mail or a document, at any depth.
  # members: 250000
  ## The maximum total size of those files.
  # extracted_mb: 8192.0
  ## The maximum nesting depth of those files. A document in a zip file attached to a mail is at depth 2.
  # container_depth: 10
  ## The maximum nesting depth of the elements in a document.
  # nesting: 250

## Values for the sections above by path. Later entries take precedence. For example: [{paths: [laws/], chunk:
## {max_chars: 400}}].
# overrides: []

## Which files are read. Patterns work as in .gitignore, in any letter case.
input:
  ## Read only the files that match one of these patterns. If it is empty, all files are read.
  # include: []
  ## Skip the files that match one of these patterns.
  # exclude: []

## Tenants and labels by path: [{paths: [acme/], tenant: acme, labels: [local_only]}]. With `tenant_folder: 2`
## instead of `tenant`, the second directory of the path is the tenant. With `shared: true`, every tenant may
## search the files. With `restricted: true`, a search must name the labels to find them.
# access: []

## Metadata by path. Later entries take precedence, and a string can have placeholders. For example: [{paths:
## [docs/], values: {team: support, url: "https://docs.example.com/{path}"}}].
# metadata: []

## Personal data and secrets. Each kind is set to mask (replace and count), count or off.
mask:
  ## Identity numbers of mainland China's citizens and foreign permanent residents.
  # id_number: mask
  ## Bank card numbers, and account numbers next to their label.
  # bank_card: mask
  ## Mobile numbers of mainland China.
  # mobile: mask
  ## US Social Security numbers.
  # ssn: mask
  ## International bank account numbers.
  # iban: mask
  ## Private keys in PEM, OpenSSH, PGP or PuTTY form.
  # private_key: mask
  ## API keys and access tokens, recognized by their issuer's prefix or their label.
  # api_key: mask
  ## Passwords in URLs, assignments, command lines and table columns.
  # password: mask
  ## Phone numbers of other countries, with a calling code or in North American form.
  # phone: count
  ## Email addresses.
  # email: count
  ## Custom kinds, such as {name: staff_id, pattern: 'EMP-[0-9]{6}'}.
  # patterns: []
  ## Names to mask: a list, or the path of a file with one per line.
  # names: []
  ## Values that are never masked or counted, such as your hotline: a list, or the path of a file with one per
  ## line.
  # allow: []

## How near-duplicates are handled. Equal documents are always merged.
dedup:
  ## report groups near-duplicates and shows what differs. drop also publishes only one of each group. Note
  ## that two contracts that differ only in the amount are near-duplicates.
  # near: report
  ## The minimum Jaccard similarity of character 5-grams at which two documents are near-duplicates.
  # threshold: 0.8
  ## Publish a chunk's text only the first time that it occurs, and record the others as removals.
  # drop_repeated_chunks: false

## Conversion of CSV files and sheets to typed Parquet files.
tables:
  ## Whether typed tables are written. Tables are chunked in either case.
  # enabled: true
  ## YAML files, or directories of YAML files, with additional `contracts` and `joins`.
  # include: []
  ## By name: {orders: {paths: [orders*.csv], types: {amount: decimal}}}. If several match, the last applies.
  # contracts: {}
  ## By name: {sales: {left: orders, right: customers, keys: [customer_id], cardinality: many_to_one}}.
  # joins: {}

## The quality report and its checks.
quality:
  ## Set it to zh to declare the corpus Chinese. The check `chinese_text` then warns if little of its text is.
  # language: null
  ## The input limit of your embedding model, in characters. The check `long_chunks` compares chunks with it.
  # model_limit: null
  ## A document goes to review if more than this fraction of its characters, and at least three, are invalid.
  ## A few isolated symbols or unreadable words do not count.
  # document_garbage: 0.01
  ## A `limit` or `severity` (hold, warn, off) for any check, by name: {failed_documents: {limit: 0.1}}.
  # checks: {}

## Published snapshots.
release:
  ## The number of releases to keep.
  # keep: 5

## The search index, which mirrors the current release. It requires the extra `index`.
index:
  ## The database that every run synchronizes. If null, `docweir search` builds a LanceDB index on demand.
  # store: null
  ## The environment variable that contains the PostgreSQL connection string.
  # url_env: DOCWEIR_POSTGRES_URL
  ## The PostgreSQL table. docweir creates it, and each data directory needs its own.
  # table: docweir_chunks
  ## Add vector search, with a local ONNX model or an OpenAI-compatible endpoint. Off if null.
  # embeddings: null
  ## The model's name at the endpoint, its name on Hugging Face (it is downloaded once), or a ./directory.
  # model: "jinaai/jina-embeddings-v2-base-zh"
  ## How token vectors are pooled, for a local model that fastembed does not list. See the model card.
  # pooling: mean
  ## The prefix of each query, for a model that requires one, such as "query: " for E5.
  # query_prefix: ""
  ## The prefix of each chunk, for a model that requires one, such as "passage: " for E5.
  # passage_prefix: ""
  ## The base URL of the endpoint, such as http://localhost:11434/v1.
  # endpoint: null
  ## The environment variable that contains the endpoint's API key, if it requires one.
  # api_key_env: DOCWEIR_EMBEDDING_KEY
  ## The number of chunks per request to the endpoint, or per call of the local model. DashScope allows 10.
  # batch_size: 10
  ## The number of concurrent requests to the endpoint.
  # concurrency: 4
  ## The number of retries after a timeout, a rate limit or a server error.
  # retries: 5
  ## The timeout for a request to the endpoint, and for connecting to PostgreSQL.
  # timeout_seconds: 60.0

## Retrieval evaluation with questions whose evidence is known. It requires the extra `index`.
eval:
  ## A JSON Lines file of `question` and `evidence`. If set, the check `recall` runs before publishing.
  # questions: null
  ## The number of chunks that are retrieved per question.
  # top: 5
  ## Retrieve this many characters instead of `top` chunks, for a fair comparison of chunk sizes.
  # budget_chars: null

## The worker processes.
workers:
  ## The number of workers. If null, one for each core.
  # count: null
  ## The timeout for one file at one stage, one part of a long PDF, or one page of OCR.
  # timeout_seconds: 300.0
  ## The memory limit of one worker.
  # memory_mb: 4096
  ## The address of a Dask scheduler to use instead of local workers. Its workers need access to the input and
  ## data directories.
  # cluster: null

## Who can read the data directory. `out/` always follows the umask.
storage:
  ## Give the group access to the lake, page images, Dagster's home and `decisions.yaml`, not only the owner.
  ## Use it for a cluster whose workers run as another user, and run every process with a umask of 007 or 002.
  # group_access: false

## Unattended runs, while `docweir ui` or a Dagster daemon is running.
automation:
  ## Start a run on this schedule, such as "0 2 * * *".
  # cron: null
  ## The time zone of the schedule, such as Asia/Shanghai.
  # timezone: UTC
  ## Start a run when the input directory has changed and then stayed unchanged for `settle_seconds`.
  # watch: false
  ## How long the input directory must stay unchanged before `watch` starts a run.
  # settle_seconds: 30
  ## The environment variable that contains a URL to call after a held or failed run. Such URLs are secrets.
  # webhook_env: DOCWEIR_WEBHOOK_URL
  ## The maximum number of files that get a partition in `file_lineage`. Flagged files come first.
  # lineage_files: 1000
