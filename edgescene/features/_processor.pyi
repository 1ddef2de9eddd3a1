INT8_PAYS: bool
