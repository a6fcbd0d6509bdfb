"""Parsing of the questions file."""

import pytest

from docweir.errors import ConfigError
from docweir.retrieval.evaluation.questions import Question, load_questions

QUESTION = "投标人应当在什么时候之前缴纳投标保证金？"
EVIDENCE = "投标人应当在开标之日前三个工作日缴纳保证金，逾期视为放弃。"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_common_encodings_crlf_and_extra_keys_are_accepted(tmp_path, encoding):
    lines = f'{{"question": "{QUESTION}", "evidence": "{EVIDENCE}", "answer": 3}}\r\n\r\n' * 2
    (file := tmp_path / "questions.jsonl").write_bytes(lines.encode(encoding))
    assert load_questions(file) == [Question(QUESTION, [EVIDENCE])] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "contains no questions"),
        ('\n{"question": "Why?"}', "line 2.*evidence"),
        ('{"question": "Why?", "evidence": []}', "line 1.*must contain a letter or digit"),
        ('{"question": "Why?", "evidence": ["---"]}', "must contain a letter or digit"),
        ("question,evidence", "line 1.*The format is"),
    ],
)
def test_invalid_file_is_rejected_with_the_line_number(tmp_path, content, message):
    (file := tmp_path / "questions.jsonl").write_text(content)
    with pytest.raises(ConfigError, match=message):
        load_questions(file)
