kubernetesResources:
  ingressResources:
    - name: storefront
      spec:
        rules:
          - host: shop.example.com
            http:
              paths: [{path: /, backend: {serviceName: shop, servicePort: http}}]
