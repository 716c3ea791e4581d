# The least that the chart accepts, without `insecure`.
images: {repository: registry.example.com/tabgen}
database: {secret: database}
store: {url: "s3://tabgen/files?region=us-east-1"}
workerToken: {secret: worker-token}
tls: {secret: server-tls}
access:
  tenants:
    - name: analytics
      # Of the token "a-token-for-the-tests".
      credentials: {token_sha256: [c27dc09ecddd871ea7d1028c91a83083cf1f826925cd4f9d3671b9e644ed039a]}
