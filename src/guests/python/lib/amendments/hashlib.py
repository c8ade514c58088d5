# The sandbox's Python has no OpenSSL, where this otherwise comes from.
def pbkdf2_hmac(hash_name, password, salt, iterations, dklen=None):
    import hmac

    if iterations < 1:
        raise ValueError("iteration value must be greater than 0.")
    size = new(hash_name).digest_size
    dklen = size if dklen is None else dklen
    if dklen < 1:
        raise ValueError("key length must be greater than 0.")
    keyed = hmac.new(bytes(password), digestmod=hash_name)
    key = b""
    for block in range(1, -(-dklen // size) + 1):
        digest, total = bytes(salt) + block.to_bytes(4), 0
        for _ in range(iterations):
            step = keyed.copy()
            step.update(digest)
            digest = step.digest()
            total ^= int.from_bytes(digest)
        key += total.to_bytes(size)
    return key[:dklen]


__all__ += ("pbkdf2_hmac",)
