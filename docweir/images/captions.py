"""Image captions from an OpenAI-compatible vision endpoint."""

import json
from base64 import b64encode
from io import BytesIO

from PIL import Image, ImageOps

from docweir.errors import TransientFileError
from docweir.settings.ocr import ImageSettings
from docweir.utils.http_client import HttpClient, HttpError, append_url_path

TIMEOUT_SECONDS = 120
RETRY_WINDOW_SECONDS = 120  # plus one more request, this stays under the default workers.timeout_seconds
MAX_SIDE_PIXELS = 1536  # vision models downscale larger images
MAX_CAPTION_CHARS = 2000  # a model can get stuck repeating itself


def generate_caption(image: Image.Image, settings: ImageSettings) -> str:
    """Request a one-line caption for an RGB image.

    Every failure raises TransientFileError, because an API key or a server can be fixed without a change of settings.
    """
    client = HttpClient(
        append_url_path(settings.caption_url or "", "chat/completions"),
        timeout_seconds=TIMEOUT_SECONDS,
        retry_window_seconds=RETRY_WINDOW_SECONDS,
        api_key_env=settings.caption_key_env,
    )
    try:
        with client:
            response = json.loads(client.post_json(_build_request(image, settings)))
        caption = response["choices"][0]["message"]["content"]
        # Some servers include a model's reasoning, with or without its opening tag, and it may be truncated.
        caption = caption.rpartition("</think>")[2].partition("<think>")[0]
        return " ".join(caption.encode(errors="replace").decode().split())[:MAX_CAPTION_CHARS]
    except HttpError as error:
        raise TransientFileError(f"the endpoint pictures.caption_url {error}") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise TransientFileError("the response from pictures.caption_url is not a chat completion") from error


def _build_request(image: Image.Image, settings: ImageSettings) -> dict[str, object]:
    """Return the request body. It contains only pixels, and no metadata such as the location of a photograph.

    It sets no `temperature`, because reasoning models reject that parameter.
    """
    resized = ImageOps.contain(image, (MAX_SIDE_PIXELS,) * 2) if max(image.size) > MAX_SIDE_PIXELS else image
    Image.frombytes("RGB", resized.size, resized.tobytes()).save(jpeg := BytesIO(), "JPEG", quality=90)
    content = [
        {"type": "text", "text": settings.caption_prompt},
        {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{b64encode(jpeg.getvalue()).decode()}"}},
    ]
    return {"model": settings.caption_model, "messages": [{"role": "user", "content": content}]}
