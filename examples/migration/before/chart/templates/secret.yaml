{{- if not .Values.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-webhook
stringData:
  WEBHOOK_TOKEN: {{ .Values.webhookToken | quote }}
{{- end }}
