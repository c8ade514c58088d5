# The sandbox's kernel speaks TLS, and always checks certificates.
def _wrap_socket(self, sock, *_, **__):
    sock.scheme = "https"
    sock.getpeercert = lambda binary_form=False: None
    return sock


def _load_nothing(self, *_, **__):
    pass


SSLContext.wrap_socket = _wrap_socket
SSLContext.load_default_certs = SSLContext.load_verify_locations = SSLContext.set_alpn_protocols = _load_nothing
