apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
      annotations:
        credentials: {{ .Values.credentials | quote }}
    spec:
      containers:
        - name: shop
          image: registry.example/shop:1
          envFrom:
            - secretRef: { name: shop }
          env:
            - name: WEBHOOK_TOKEN
              valueFrom:
                secretKeyRef:
                  name: {{ .Values.existingSecret | default (printf "%s-webhook" .Release.Name) }}
                  key: WEBHOOK_TOKEN
