"""Where frames come from: pictures, videos, streams and cameras."""
